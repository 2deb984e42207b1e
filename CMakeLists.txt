cmake_minimum_required(VERSION 3.25)
project(lldb_closure VERSION 0.1.0 LANGUAGES NONE)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE)
  message(FATAL_ERROR "A C++ compiler was not found. Install one with: apt-get install g++")
endif()
enable_language(C CXX)

option(CLOSURE_TESTS "Build the tests and the benchmarks" OFF)
option(CLOSURE_WERROR "Treat compiler warnings as errors" OFF)
option(CLOSURE_SANITIZE "Build for libFuzzer, AddressSanitizer and UBSan. No LLDB can load it" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# The heap's index counts bits for every pointer that it looks up.
add_compile_options(-mpopcnt)
if(CLOSURE_WERROR)
  add_compile_options(-Werror)
endif()
if(CLOSURE_SANITIZE)
  # LLVM's libraries have no run-time type information, which the check of vtables needs.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  # Edges alone guide the fuzzer: tracing comparisons too would be half of its time.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)

add_subdirectory(plugin)
add_subdirectory(python)
include(cmake/Install.cmake)

if(CLOSURE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
