"""`kcheck dll`."""

from importlib.util import find_spec
from pathlib import Path

import click

from ci_tools.cli.common import comma_list, config_option, exit_with_findings, finding_options, progress, show_findings
from ci_tools.config.project import Project, load_project
from ci_tools.errors import BadValue, KcheckError, UsageError
from ci_tools.validate.selection import Selection


@click.command("dll")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--ignore", multiple=True, metavar="RULES", callback=comma_list, help="Do not run these rules.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Do not read these files. May be repeated.")
@config_option
@finding_options
def command(
    files: tuple[Path, ...],
    ignore: tuple[str, ...],
    exclude: tuple[str, ...],
    config_file: Path | None,
    form: str,
    output: Path | None,
    fail_on: str,
) -> None:
    """Check built Windows binaries, on any system.

    FILE is a .dll, .pyd or .exe, a folder or a wheel. Finds statics that two binaries each own, imports that the
    shipped DLL does not export, and export counts near 65,535.
    """
    selection = _selection(_project(files, config_file), ignore)
    if not (find_spec("lief") and find_spec("pycxxfilt")):
        hint = "In your clone of kcheck, run `pip install '.[dll]'`."
        raise KcheckError("`kcheck dll` needs lief and pycxxfilt", hint)
    from ci_tools.binary.check import check

    with progress("Reading binaries") as update:
        result, root, failure = check(files, selection, exclude, update)
    show_findings(result, root, form, output, fail_on)
    if result.fails(fail_on):
        exit_with_findings(result, root, fail_on)
    if failure:
        raise failure


def _project(files: tuple[Path, ...], config_file: Path | None) -> Project:
    """The project around the first file if it has a configuration, or else the one around the current folder."""
    project = load_project(files[0], config_file)
    return project if project.document else load_project()


def _selection(project: Project, ignore: tuple[str, ...]) -> Selection:
    try:
        selection = Selection(project.config, ["binary"], ignore=ignore)
    except BadValue as error:
        raise project.placed(error) from None
    if not selection.rules:
        raise UsageError("every rule of `kcheck dll` is ignored, so there is nothing to check")
    return selection
