# What the build for browsers adds: its flags, and the two libraries that it compiles from source.
# One program serves with threads and without, as it asks the browser when it starts.

enable_language(C)

# libc++ 19 counts std::jthread as experimental.
add_compile_options(-pthread -msimd128 -fwasm-exceptions
                    $<$<COMPILE_LANGUAGE:CXX>:-D_LIBCPP_ENABLE_EXPERIMENTAL>)

# A browser starts no thread while its parent is busy, so all are started beforehand: for each core,
# one for the judge of dead stones and one for each of two pools; and two for pools on their way out.
set(KIAI_MOST_CORES 8)
set(spare_threads
    "globalThis.SharedArrayBuffer?2+3*Math.min(navigator.hardwareConcurrency||1,${KIAI_MOST_CORES}):0")
add_link_options(-pthread -fwasm-exceptions -Wno-pthreads-mem-growth -sALLOW_MEMORY_GROWTH
                 -sINITIAL_MEMORY=64MB -sSTACK_SIZE=2MB -sDEFAULT_PTHREAD_STACK_SIZE=1MB
                 -sPTHREAD_POOL_SIZE=${spare_threads} -sPTHREAD_POOL_SIZE_STRICT=2
                 # Above this level Emscripten runs Binaryen, and conda-forge's is too old for it.
                 -O1 -sASSERTIONS=0 LINKER:--strip-all)

# kiai_source_library(NAME HEADER_FOLDER PATTERN...) makes deps::NAME of files in the folder NAME.
function(kiai_source_library name header_folder)
  list(TRANSFORM ARGN PREPEND ${KIAI_LIBRARY_SOURCES}/${name}/)
  file(GLOB sources ${ARGN})
  add_library(${name} STATIC ${sources})
  add_library(deps::${name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${name} PRIVATE -w -O2)
  target_include_directories(${name} SYSTEM INTERFACE ${header_folder})
endfunction()

kiai_source_library(zlib ${KIAI_LIBRARY_SOURCES}/zlib adler32.c compress.c crc32.c deflate.c inf*.c
                    trees.c uncompr.c zutil.c)
kiai_source_library(uchardet ${PROJECT_BINARY_DIR}/headers src/*.cpp src/LangModels/*.cpp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
file(CREATE_LINK ${KIAI_LIBRARY_SOURCES}/uchardet/src ${PROJECT_BINARY_DIR}/headers/uchardet SYMBOLIC)

# Completes the layer `base`.
function(kiai_add_browser_system target)
  file(GLOB sources CONFIGURE_DEPENDS base/os/browser/*.cc)
  target_sources(${target} PRIVATE ${sources} base/os/posix/charset.cc base/os/posix/descriptor.cc)
  target_compile_definitions(${target} PRIVATE KIAI_MOST_CORES=${KIAI_MOST_CORES})
  target_compile_options(${target} PUBLIC
                         --include=${PROJECT_SOURCE_DIR}/src/base/os/browser/from_chars.h)
  target_link_libraries(${target} PRIVATE deps::fast_float deps::uchardet)
endfunction()

# Links the program, and adds the target `site`, which bundles it with the app's pages.
function(kiai_add_site)
  add_executable(engine browser/main/bindings.cc)
  target_link_libraries(engine PRIVATE kiai_browser embind)
  # FS_DEBUG only adds the hooks that tell which files have changed.
  target_link_options(engine PRIVATE -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker
                      -sDYNAMIC_EXECUTION=0 -sFS_DEBUG -sEXPORTED_RUNTIME_METHODS=FS)

  get_property(notices GLOBAL PROPERTY kiai_debian_packages)
  list(REMOVE_ITEM notices libcli11-dev)
  list(APPEND notices libuchardet-dev zlib1g-dev)
  list(TRANSFORM notices REPLACE .+ /usr/share/doc/\\0/copyright)
  foreach(file LICENSE system/lib/libc/musl/COPYRIGHT system/lib/libcxx/LICENSE.TXT)
    list(APPEND notices ${EMSCRIPTEN_ROOT_PATH}/${file})
  endforeach()
  add_custom_target(site ALL
                    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${PROJECT_SOURCE_DIR}/web/site/build.js
                            $<TARGET_FILE:engine> ${PROJECT_BINARY_DIR}/site
                            ${PROJECT_SOURCE_DIR}/LICENSE ${notices} /usr/share/common-licenses/MPL-2.0
                    COMMENT "Bundling the site" VERBATIM)
endfunction()
