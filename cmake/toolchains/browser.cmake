# Emscripten, for WebAssembly in a browser. scripts/cross.sh installs it, and fills the folder of
# libraries.
cmake_path(SET folder NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build-browser)
file(GLOB emscripten ${folder}/emscripten/lib/emscripten-*)
set(EMSCRIPTEN_SYSTEM_PROCESSOR wasm32)
include(${emscripten}/cmake/Modules/Platform/Emscripten.cmake)

set(KIAI_LIBRARY_SOURCES ${folder}/libraries)
# Debian 12's fmt is too old for this Clang.
list(APPEND CMAKE_FIND_ROOT_PATH ${folder}/libraries/headers)
set(CMAKE_CROSSCOMPILING_EMULATOR ${folder}/emscripten/bin/node)
