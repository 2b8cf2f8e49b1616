cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(headrace 0.1 REQUIRED)

foreach(name pad_only operators loading photos)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE headrace::headrace)
endforeach()
