# A room is one folder of sources. It sees only the headers of the rooms that it USES, so an
# include that crosses the architecture fails the build.

# Parsing the standard library's and LLVM's headers once halves the time of a build.
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE llvm)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <functional> <map> <memory> <optional> <span> <string> <unordered_map> <variant>
  <vector> <llvm/ADT/StringExtras.h> <llvm/DebugInfo/DWARF/DWARFContext.h>
  <llvm/Object/ELFObjectFile.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)

option(CLOSURE_UNITY "Compile each room as one file. Turn it off to rebuild sooner after an edit" ON)

function(add_room name folder)
  cmake_parse_arguments(PARSE_ARGV 2 room "" "" USES)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${CLOSURE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  closure_expose(${name} ${folder} ${name} PUBLIC)
  target_link_libraries(${name} PUBLIC ${room_USES})
  target_precompile_headers(${name} REUSE_FROM precompiled)
endfunction()
