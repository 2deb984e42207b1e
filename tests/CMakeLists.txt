find_package(Catch2 QUIET)
closure_require(Catch2_FOUND "Catch2" catch2)

add_subdirectory(fuzz)

# Tests spend their time in LLDB and in compilers, so they are built for the speed of the build.
add_compile_options(-O0)

add_library(test_headers INTERFACE)
closure_expose(test_headers ${CMAKE_CURRENT_SOURCE_DIR} support INTERFACE)
target_link_libraries(test_headers INTERFACE Catch2::Catch2WithMain llvm)

add_library(test_precompiled OBJECT ${CMAKE_BINARY_DIR}/precompiled.cpp)
target_link_libraries(test_precompiled PRIVATE test_headers)
target_precompile_headers(test_precompiled PRIVATE support/catch.h
  <filesystem> <fstream> <map> <optional> <set> <sstream> <llvm/Support/JSON.h>)

function(add_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  # A precompiled header is only valid under the code model that it was made with.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
  target_precompile_headers(${name} REUSE_FROM test_precompiled)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Drives a real LLDB. It never links the plugin, so it sees only what a user would.
file(GLOB harness_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(live_harness STATIC ${harness_sources})
target_link_libraries(live_harness PUBLIC test_headers)
target_precompile_headers(live_harness REUSE_FROM test_precompiled)
set_source_files_properties(support/paths.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

add_tests(unit_tests unit test_headers swift render)
add_tests(live_tests live live_harness)
