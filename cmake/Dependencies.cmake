# Finds what the plugin is built on. Each failure names the Debian package that mends it.

# Takes any number of "variable description package", and names all that are missing at once.
function(closure_require)
  set(rest ${ARGN})
  while(rest)
    list(POP_FRONT rest found what package)
    if(NOT ${found})
      list(APPEND missing ${what})
      list(APPEND packages ${package})
    endif()
  endwhile()
  if(missing)
    list(JOIN missing ", " missing)
    list(JOIN packages " " packages)
    message(FATAL_ERROR "Not found: ${missing}. On Debian or Ubuntu, run:\n"
                        " apt-get install ${packages}\n")
  endif()
endfunction()

function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

find_program(LLVM_CONFIG NAMES llvm-config-19 HINTS /usr/lib/llvm-19/bin)
if(LLVM_CONFIG)
  llvm_config(llvm_headers --includedir)
  find_path(LLVM_HEADERS llvm/ADT/StringRef.h PATHS ${llvm_headers} NO_DEFAULT_PATH)
endif()
find_path(LLDB_HEADERS lldb/API/SBDebugger.h HINTS ${llvm_headers})
find_path(CLI11_HEADERS CLI/CLI.hpp)
find_library(ZLIB_LIBRARY z)
find_library(ZSTD_LIBRARY zstd)
closure_require(
  LLVM_HEADERS "LLVM 19" llvm-19-dev
  LLDB_HEADERS "LLDB's API" liblldb-19-dev
  CLI11_HEADERS CLI11 libcli11-dev
  ZLIB_LIBRARY zlib zlib1g-dev
  ZSTD_LIBRARY Zstandard libzstd-dev)
llvm_config(llvm_archives --link-static --libfiles debuginfodwarf object demangle support)
find_package(Threads REQUIRED)

# Debian keeps LLDB's headers beside LLVM's. Each gets a folder of its own here, so that a room
# which may use LLVM does not see LLDB too.
function(closure_expose target folder name)
  set(root ${CMAKE_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${folder}/${name} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} ${ARGN} ${root})
endfunction()

add_library(llvm INTERFACE)
closure_expose(llvm ${LLVM_HEADERS} llvm SYSTEM INTERFACE)
closure_expose(llvm ${LLVM_HEADERS} llvm-c SYSTEM INTERFACE)
target_link_libraries(llvm INTERFACE ${llvm_archives} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY}
                                     Threads::Threads ${CMAKE_DL_LIBS})

# Headers only: the plugin takes the SB API from whichever LLDB loads it.
add_library(lldb_api INTERFACE)
closure_expose(lldb_api ${LLDB_HEADERS} lldb SYSTEM INTERFACE)
