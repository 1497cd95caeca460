"""The `cross` section."""

from typing import Annotated, Literal

from ci_tools.config.base import Section, doc

ARCHITECTURES = ("x64", "arm64", "x86")
RELEASES = (2017, 2019, 2022)
DEFAULT_TARGETS = ("all",)


class WindowsFlags(Section, frozen=True):
    """What the Windows build changes in the command lines of a Linux build. Each that applies is used, in order."""

    paths: Annotated[tuple[str, ...], doc("Globs of the sources to which this applies; all sources if empty.")] = ()
    add: Annotated[tuple[str, ...], doc("Options of `cl`, such as `/W4` and `/DNOMINMAX`.")] = ()
    undefine: Annotated[tuple[str, ...], doc("Macros that only Linux defines. `*` matches any characters.")] = ()


class Cross(Section, frozen=True):
    """How the project's own Windows job configures it."""

    source: Annotated[str, doc("The folder of the top CMakeLists.txt, relative to the project's root.")] = "."
    options: Annotated[
        dict[str, str | bool | int],
        doc("CMake variables, as `-D` sets them. `CMAKE_BUILD_TYPE` is `Release` unless it is given."),
    ] = {}
    arch: Annotated[tuple[Literal["x64", "arm64", "x86"], ...], doc("The processors to compile for.", min_length=1)] = (
        "x64",
    )
    targets: Annotated[tuple[str, ...], doc("The targets that the job builds.", min_length=1)] = DEFAULT_TARGETS
    visual_studio: Annotated[
        Literal[2017, 2019, 2022] | None,
        doc("The oldest release that must compile the code. By default, the oldest that your CI files name, or 2022."),
    ] = None
    env: Annotated[
        dict[str, str | int], doc("Environment variables for the project's scripts, which get almost none of yours.")
    ] = {}
    timeout: Annotated[int, doc("Seconds that CMake, or the compiler for one source, may take.", ge=1)] = 900
    configure: Annotated[
        bool, doc("False for a project that cannot be configured for Windows here, and needs `--build-dir`.")
    ] = True
    flags: Annotated[tuple[WindowsFlags, ...], doc("With `--build-dir`, what Windows changes.")] = ()
