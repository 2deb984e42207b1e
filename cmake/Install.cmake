# The launcher in the build tree, and what `cmake --install` and a wheel hold.

# `python_folder` holds the package, and is relative to the launcher so that the tree can be moved.
function(closure_launcher file python_folder)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/lldb-closure.in ${file} @ONLY
                 FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                  WORLD_READ WORLD_EXECUTE)
endfunction()

closure_launcher(${CMAKE_BINARY_DIR}/bin/lldb-closure ../python)

if(SKBUILD)
  # pyproject.toml supplies the package, the launcher and the licences.
  install(TARGETS lldb_closure LIBRARY DESTINATION lldb_closure)
  return()
endif()

closure_launcher(${CMAKE_BINARY_DIR}/installed/lldb-closure ../lib/lldb-closure)
file(CREATE_LINK ../../liblldb_closure.so ${CMAKE_BINARY_DIR}/installed/liblldb_closure.so SYMBOLIC)

install(TARGETS lldb_closure LIBRARY DESTINATION lib)
install(PROGRAMS ${CMAKE_BINARY_DIR}/installed/lldb-closure DESTINATION bin)
install(DIRECTORY python/lldb_closure DESTINATION lib/lldb-closure PATTERN __pycache__ EXCLUDE)
install(FILES ${CMAKE_BINARY_DIR}/installed/liblldb_closure.so
        DESTINATION lib/lldb-closure/lldb_closure)
install(FILES LICENSE DESTINATION share/doc/lldb-closure)
install(DIRECTORY licenses DESTINATION share/doc/lldb-closure)
