# For try_compile. A shared library of this machine has no import library, and without this suffix none is asked for.
set(CMAKE_IMPORT_LIBRARY_SUFFIX "")
