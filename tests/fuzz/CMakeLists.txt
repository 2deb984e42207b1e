# Every build describes the fuzzer, so that the linter knows how it is compiled. Only one with
# CLOSURE_SANITIZE can link it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(borrowed commands/options.cpp host/loader_list.cpp host/thread_locals.cpp)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/plugin/)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources} ${borrowed})
set_target_properties(fuzzer PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(fuzzer PRIVATE -fPIC)
target_precompile_headers(fuzzer REUSE_FROM precompiled)
# The borrowed sources need the headers of the rooms that know LLDB, but none of their code.
target_include_directories(fuzzer PRIVATE $<TARGET_PROPERTY:commands,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(fuzzer PRIVATE swift blocks render lldb_api)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "SCENES_DIR=\"${CMAKE_CURRENT_BINARY_DIR}/scenes\"")

# Builds a fixture, and saves its memory and registers at each of its `// stop:` markers. The
# fuzz target `group` then works on them. The other arguments are the compiler and its flags.
function(add_scene group name source)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/scenes/${group}/${name})
  set(source ${PROJECT_SOURCE_DIR}/fixtures/${source})
  set(capture ${CMAKE_CURRENT_SOURCE_DIR}/capture.py)
  list(POP_FRONT ARGN compiler)
  add_custom_command(OUTPUT ${folder}/stops.json DEPENDS ${source} ${capture}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${compiler} -g ${source} ${ARGN} -o ${folder}/program
    COMMAND lldb-19 --no-lldbinit --batch --source-quietly -o "command script import ${capture}"
            -o "script capture.save(lldb.debugger, '${source}', '${folder}')"
    COMMAND test -f ${folder}/stops.json
    VERBATIM)
  target_sources(fuzzer PRIVATE ${folder}/stops.json)
endfunction()

set(swift swiftc ${PROJECT_SOURCE_DIR}/fixtures/swift/support.swift -parse-as-library
          -suppress-warnings)
set(gcc g++ -std=c++20 -w)
set(clang clang++-19 -std=c++20 -w -stdlib=libc++)
set(blocks clang-19 -w -fblocks -lBlocksRuntime)
execute_process(COMMAND gcc -print-file-name=include OUTPUT_VARIABLE gcc_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE)
set(objc ${blocks} -fobjc-runtime=gcc -idirafter ${gcc_headers} -lobjc)

foreach(name closures ownership shapes values)
  add_scene(swift ${name} swift/${name}.swift ${swift} -module-name Fixture)
endforeach()
foreach(name lambdas values)
  add_scene(cxx ${name}-gcc cxx/${name}.cpp ${gcc})
  add_scene(cxx ${name}-clang cxx/${name}.cpp ${clang})
endforeach()
add_scene(cxx wrappers cxx/wrappers.cpp ${gcc} -std=c++23 -DBOOST_NO_CXX98_FUNCTION_BASE
          -idirafter ${LLVM_HEADERS} ${llvm_archives})
add_scene(cxx targets cxx/targets.cpp ${gcc})
add_scene(cxx coroutines cxx/coroutines.cpp ${clang})
add_scene(blocks c blocks/blocks.c ${blocks})
add_scene(blocks objc blocks/objects.m ${objc})
# For `files`, which works on every group, these add the forms of DWARF that the others lack.
add_scene(files gcc cxx/lambdas.cpp ${gcc} -O2)
add_scene(files clang cxx/lambdas.cpp ${clang} -O2 -gdwarf-4 -fdebug-types-section)
add_scene(files compressed blocks/blocks.c ${blocks} -gz)
add_scene(files thread-local blocks/thread_local.c ${blocks})
add_scene(heap swift swift/cycles.swift ${swift} -module-name Fixture)
add_scene(heap cxx cxx/leaks.cpp ${gcc} -DCHAIN_LENGTH=10)
add_scene(heap objc blocks/leaks.m ${objc})
