# Unit tests of the WebAssembly build, which run under Node.
set(googletest /usr/src/googletest/googletest)
if(NOT EXISTS ${googletest})
  return()
endif()

add_library(gtest STATIC EXCLUDE_FROM_ALL ${googletest}/src/gtest-all.cc ${googletest}/src/gtest_main.cc)
target_include_directories(gtest SYSTEM PUBLIC ${googletest}/include PRIVATE ${googletest})
target_compile_options(gtest PUBLIC -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(browser_tests EXCLUDE_FROM_ALL ${sources} ../backend/agreement_test.cc)
target_include_directories(browser_tests PRIVATE ..)
target_link_libraries(browser_tests PRIVATE kiai_review gtest)
target_link_options(browser_tests PRIVATE -sEXIT_RUNTIME -sENVIRONMENT=node,worker)

add_test(NAME Wasm.WithThreads COMMAND browser_tests --gtest_filter=-*cuda*:*opencl*:PlainHost.*)
# A page that is not isolated has no SharedArrayBuffer.
add_test(NAME Wasm.WithOneThread
         COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
                 --import "data:text/javascript,delete globalThis.SharedArrayBuffer"
                 $<TARGET_FILE:browser_tests> --gtest_filter=PlainHost.*:WasmPool.*)
