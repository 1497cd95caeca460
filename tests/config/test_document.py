import pytest

from ci_tools.config import document
from ci_tools.errors import InputError


@pytest.mark.parametrize("start", ["", "# &anchor\n"], ids=["one pass", "measured first"])
class TestLimits:
    @pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ("- ", ""), ("{a: ", "}")])
    def test_depth(self, start, opening, closing):
        text = opening * document.MAX_DEPTH + "a" + closing * document.MAX_DEPTH
        assert document.compose(start + text, "a.yaml")
        with pytest.raises(InputError, match="past the limit"):
            document.compose(start + opening + text + closing, "a.yaml")

    def test_size(self, start, monkeypatch):
        monkeypatch.setattr(document, "MAX_NODES", 100)
        assert len(document.compose(start + "- []\n" * 47, "a.yaml").value) == 47
        with pytest.raises(InputError, match="past the limit"):
            document.compose(start + "- []\n" * 48, "a.yaml")

    def test_a_mistake_has_its_line(self, start):
        with pytest.raises(InputError, match=f"a.yaml:{2 + bool(start)}: not valid YAML"):
            document.compose(start + "a: 1\nb: c: d\n", "a.yaml")
