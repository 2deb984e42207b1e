# Assembles the package in build/python. The plugin lies inside it, here as a link.
set(package ${CMAKE_BINARY_DIR}/python/lldb_closure)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lldb_closure
     lldb_closure/*.py lldb_closure/py.typed)

set(copies)
foreach(name IN LISTS sources)
  add_custom_command(OUTPUT ${package}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/lldb_closure/${name} ${package}/${name}
    DEPENDS lldb_closure/${name} COMMENT "Copying lldb_closure/${name}" VERBATIM)
  list(APPEND copies ${package}/${name})
endforeach()

file(MAKE_DIRECTORY ${package})
add_custom_target(python_package ALL DEPENDS ${copies})
add_custom_command(OUTPUT ${package}/liblldb_closure.so
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../../lib/liblldb_closure.so ${package}/liblldb_closure.so
  COMMENT "Linking the plugin into the Python package" VERBATIM)
target_sources(python_package PRIVATE ${package}/liblldb_closure.so)
add_dependencies(python_package lldb_closure)
