cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)

find_package(headrace 0.3 REQUIRED)
add_executable(pad_only pad_only.cc)
target_link_libraries(pad_only PRIVATE headrace::headrace)
headrace_install(headrace::headrace pad_only)

foreach(name operators loading photos)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE headrace::headrace)
endforeach()
headrace_install(headrace::headrace operators loading photos)

add_executable(serve serve.c)
target_link_libraries(serve PRIVATE headrace::c)
headrace_install(headrace::c serve)
