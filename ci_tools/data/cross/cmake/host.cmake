# Ends the toolchain file. It lets scripts that expect a Windows machine run on this one.

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")
list(REMOVE_DUPLICATES CMAKE_MODULE_PATH)

get_property(_kcheck_is_check GLOBAL PROPERTY IN_TRY_COMPILE)
if(_kcheck_is_check)
  set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/check.cmake")
endif()

if(NOT COMMAND _cmake_host_system_information)
  # InstallRequiredSystemLibraries asks for the folder of Visual Studio.
  function(cmake_host_system_information _kcheck_word _kcheck_result)
    set(${_kcheck_result} "")
    if(NOT "${ARGN}" MATCHES "^QUERY;VS_")
      _cmake_host_system_information(${_kcheck_word} ${_kcheck_result} ${ARGN})
    endif()
    set(${_kcheck_result} "${${_kcheck_result}}" PARENT_SCOPE)
  endfunction()
endif()
