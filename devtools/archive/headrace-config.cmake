# Defines headrace::headrace. A program loads only the libraries that it uses.

if(TARGET headrace::headrace)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

get_filename_component(_headrace_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_headrace_libraries
  @LIBRARIES@)
list(TRANSFORM _headrace_libraries PREPEND "${_headrace_root}/lib/headrace/")

add_library(headrace::headrace STATIC IMPORTED)
set_target_properties(headrace::headrace PROPERTIES
  IMPORTED_LOCATION "${_headrace_root}/lib/libheadrace.a"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_INCLUDE_DIRECTORIES "${_headrace_root}/include"
  INTERFACE_LINK_LIBRARIES
    "-Wl,--push-state,--as-needed;${_headrace_libraries};-Wl,--pop-state;Threads::Threads")

unset(_headrace_libraries)
unset(_headrace_root)
