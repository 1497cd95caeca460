# Nothing is packed. The real module checks paths, which scripts write with backslashes for Windows.
include(CPackComponent)
