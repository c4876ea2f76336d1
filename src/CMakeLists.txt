# The layers that KIAI_ENGINE_ONLY leaves out, with the commands that need them.
if(KIAI_ENGINE_ONLY)
  set(absent_layers data selfplay rating http download hosting train experiment web_api)
  set(absent_commands download training hosting)
endif()
# A browser has no command line, and nothing else has the layer `browser`.
if(EMSCRIPTEN)
  list(APPEND absent_layers protocol api match cli)
else()
  list(APPEND absent_layers browser)
endif()

# kiai_layer(NAME [USES LAYER...] [LINKS LIBRARY...] [EXCEPT FOLDER...]) makes one static library of
# the folder NAME, whose namespace is kiai::NAME. The folders after EXCEPT are built only under some
# condition.
function(kiai_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS;EXCEPT")
  if(name IN_LIST absent_layers)
    return()
  endif()
  list(REMOVE_ITEM layer_USES ${absent_layers} "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cc)
  foreach(folder IN LISTS layer_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${name}/${folder}/")
  endforeach()
  # A file in engine_only/ stands in for the one of its name.
  set(unused ${sources})
  list(FILTER unused INCLUDE REGEX /engine_only/)
  if(KIAI_ENGINE_ONLY)
    list(TRANSFORM unused REPLACE /engine_only/ /)
  endif()
  if(EMSCRIPTEN)
    # It has uchardet.
    list(TRANSFORM unused REPLACE /guess_encoding /engine_only/guess_encoding)
  endif()
  list(REMOVE_ITEM sources ${unused} "")

  add_library(kiai_${name} STATIC ${sources})
  set_target_properties(kiai_${name} PROPERTIES KIAI_LAYER ${name})
  target_include_directories(kiai_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM layer_USES PREPEND kiai_)
  target_link_libraries(kiai_${name} PUBLIC ${layer_USES} ${layer_LINKS})
endfunction()

# The graph of layers, which scripts/check_layers.sh reads too, one line a layer. A layer may include
# those that it uses, and those that they use in turn.
kiai_layer(base LINKS deps::boost deps::fmt deps::json deps::toml Threads::Threads EXCEPT os/browser os/posix os/windows)
kiai_layer(go USES base)
kiai_layer(mcts USES base)
kiai_layer(http USES base)
kiai_layer(life USES go)
kiai_layer(net USES go LINKS deps::protozero deps::zlib)
kiai_layer(backend USES net LINKS deps::highway EXCEPT cpu cuda opencl)
kiai_layer(download USES backend http)
kiai_layer(data USES net)
kiai_layer(endgame USES backend)
kiai_layer(search USES endgame mcts LINKS deps::eigen)
kiai_layer(play USES search)
kiai_layer(engine USES play)
kiai_layer(review USES search)
kiai_layer(library USES review)
kiai_layer(app USES engine library life)
kiai_layer(browser USES app EXCEPT main)
kiai_layer(protocol USES engine)
kiai_layer(api USES engine)
kiai_layer(match USES play LINKS deps::boost deps::eigen)
kiai_layer(selfplay USES data play)
kiai_layer(rating USES match selfplay)
kiai_layer(hosting USES http rating EXCEPT nats)
kiai_layer(train USES hosting EXCEPT learner/cuda learner/torch)
kiai_layer(experiment USES train)
kiai_layer(web_api USES app download hosting)
kiai_layer(cli USES download experiment library life match protocol web_api LINKS deps::cli11 EXCEPT main ${absent_commands})

# No inner loop lives in these, and optimising them fully takes a quarter of the build.
foreach(layer engine review library app browser protocol api http download hosting train experiment web_api cli)
  if(TARGET kiai_${layer})
    target_compile_options(kiai_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endforeach()

if(NOT KIAI_ENGINE_ONLY)
  target_link_libraries(kiai_base PUBLIC deps::crypto deps::uchardet)
  target_link_libraries(kiai_data PUBLIC deps::sqlite deps::zstd)
  kiai_add_web(kiai_web_api)
endif()

if(WIN32)
  file(GLOB platform CONFIGURE_DEPENDS base/os/windows/*.cc)
  # The macros of windows.h must reach no other file.
  set_source_files_properties(${platform} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(kiai_base PUBLIC bcrypt psapi shell32 winmm ws2_32)
  target_link_options(kiai_base PUBLIC LINKER:--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
elseif(EMSCRIPTEN)
  kiai_add_browser_system(kiai_base)
  # Clang counts a step for each entry of the ladders' table.
  target_compile_options(kiai_go PRIVATE -fconstexpr-steps=100000000)
else()
  file(GLOB platform CONFIGURE_DEPENDS base/os/posix/*.cc)
  target_link_libraries(kiai_base PUBLIC ${CMAKE_DL_LIBS})
endif()
target_sources(kiai_base PRIVATE ${platform})

kiai_add_cpu(kiai_backend)
kiai_add_cuda(kiai_backend)
kiai_add_opencl(kiai_backend)

target_compile_definitions(kiai_base PUBLIC KIAI_VERSION="${PROJECT_VERSION}")
kiai_embed(kiai_review review_report_css ${CMAKE_CURRENT_SOURCE_DIR}/review/report/report.css)
kiai_embed(kiai_net taught_net ${PROJECT_SOURCE_DIR}/nets/taught.safetensors)
kiai_embed(kiai_net net_for_9x9 ${PROJECT_SOURCE_DIR}/nets/9x9.safetensors)
kiai_embed(kiai_net net_for_all_boards ${PROJECT_SOURCE_DIR}/nets/all.safetensors)

if(EMSCRIPTEN)
  kiai_add_site()
  return()
endif()

if(KIAI_ENGINE_ONLY)
  target_compile_definitions(kiai_cli PRIVATE KIAI_ENGINE_ONLY)
else()
  target_link_libraries(kiai_http PRIVATE deps::curl deps::ssl deps::zlib)
  set_source_files_properties(http/listener.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(WIN32)
    # Otherwise windows.h defines macros with the names of OpenSSL's types.
    target_compile_definitions(kiai_http PRIVATE WIN32_LEAN_AND_MEAN)
    target_link_libraries(kiai_http PRIVATE mswsock)
  elseif(KIAI_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC warns that the sanitizer does not see Asio's memory fences.
    target_compile_options(kiai_http PRIVATE -Wno-tsan)
    target_compile_options(kiai_train PRIVATE -Wno-tsan)
  endif()
endif()

if(TARGET deps::nats)
  add_library(kiai_nats STATIC hosting/nats/nats_bus.cc)
  target_link_libraries(kiai_nats PUBLIC kiai_hosting PRIVATE deps::nats)
  target_compile_definitions(kiai_nats PUBLIC KIAI_HAS_NATS)
endif()

add_executable(kiai cli/main/kiai.cc)
target_link_libraries(kiai PRIVATE kiai_cli)
set_target_properties(kiai PROPERTIES EXPORT_NAME program)

add_library(libkiai SHARED $<TARGET_OBJECTS:kiai_api>)
target_compile_definitions(kiai_api PRIVATE KIAI_BUILDING_LIBRARY)
target_link_libraries(libkiai PRIVATE kiai_engine)
target_link_options(libkiai PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/kiai.map)
set_target_properties(libkiai PROPERTIES OUTPUT_NAME kiai EXPORT_NAME kiai SOVERSION 1
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_target(programs DEPENDS kiai libkiai)

# Under these names kiai answers as that engine.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
foreach(name katago leelaz)
  file(CREATE_LINK ../kiai ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
endforeach()

if(TARGET deps::torch)
  file(GLOB torch_sources CONFIGURE_DEPENDS train/learner/torch/*.cc)
  add_library(kiai_torch STATIC ${torch_sources})
  target_link_libraries(kiai_torch PUBLIC kiai_train PRIVATE deps::torch)
  set_target_properties(kiai_torch PROPERTIES KIAI_LAYER train)
  kiai_add_cuda_training(kiai_torch)
  kiai_add_c10d(kiai_torch)
  # Torch's headers take longer to compile than all this code, so they are always read once.
  set_target_properties(kiai_torch PROPERTIES UNITY_BUILD ON)

  add_executable(kiai-train cli/main/kiai_train.cc)
  target_link_libraries(kiai-train PRIVATE kiai_cli kiai_torch $<TARGET_NAME_IF_EXISTS:kiai_nats>)
  add_dependencies(programs kiai-train)
endif()
