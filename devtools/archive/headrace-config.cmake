# Defines headrace::headrace for C++, headrace::c for C, and headrace_install().
# A program loads only the libraries that it uses.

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

# Its header has a folder of its own, so that the archive's Abseil hides no other.
add_library(headrace::c SHARED IMPORTED)
set_target_properties(headrace::c PROPERTIES
  IMPORTED_LOCATION "${_headrace_root}/lib/libheadrace.so"
  IMPORTED_SONAME libheadrace.so
  INTERFACE_INCLUDE_DIRECTORIES "${_headrace_root}/include/headrace-c")

# headrace_install(LIBRARY PROGRAM...) installs programs that link LIBRARY, which is one of the
# two targets, in bin/, and the shared libraries that they need in lib/.
function(headrace_install library)
  get_target_property(file ${library} IMPORTED_LOCATION)
  get_filename_component(lib "${file}" DIRECTORY)
  install(TARGETS ${ARGN} DESTINATION bin)
  if(library STREQUAL "headrace::c")
    install(FILES "${file}" DESTINATION lib)
    install(DIRECTORY "${lib}/headrace-c" DESTINATION lib)
    set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib")
  else()
    install(DIRECTORY "${lib}/headrace" DESTINATION lib)
    set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/headrace")
  endif()
endfunction()

unset(_headrace_libraries)
unset(_headrace_root)
