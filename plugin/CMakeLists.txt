set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_room(core ${here} USES llvm)
add_room(debuginfo ${here} USES core)
add_room(swift ${here} USES debuginfo)
add_room(cxx ${here} USES debuginfo)
add_room(blocks ${here} USES cxx)
add_room(heap ${here} USES core)
add_room(render ${here} USES heap)
add_room(host ${here} USES swift blocks render lldb_api)
add_room(control ${here} USES host)
add_room(commands ${here} USES control)
add_room(formatters ${PROJECT_SOURCE_DIR} USES host)

add_library(lldb_closure MODULE plugin.cpp c_api.cpp)
target_link_libraries(lldb_closure PRIVATE commands formatters)
# LLVM stays hidden because the host has its own copy, and binding stays lazy because the SB API
# may not be in the global scope until PluginInitialize has put it there.
target_link_options(lldb_closure PRIVATE
  LINKER:--version-script=${here}/exports.map LINKER:--exclude-libs,ALL LINKER:--gc-sections
  LINKER:-z,lazy)
set_target_properties(lldb_closure PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib LINK_DEPENDS ${here}/exports.map)
