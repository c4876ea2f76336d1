# One static library a layer. The order of these calls is the layer order that
# scripts/check_layers.sh enforces: a folder may include only those before it.
function(kiai_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  if(KIAI_ENGINE_ONLY)
    # A file in engine_only/ stands in for the one of its name.
    file(GLOB stand_ins CONFIGURE_DEPENDS ${name}/engine_only/*.cc)
    string(REPLACE /engine_only/ / replaced "${stand_ins}")
    list(REMOVE_ITEM sources ${replaced})
    list(APPEND sources ${stand_ins})
  endif()
  add_library(kiai_${name} STATIC ${sources})
  target_include_directories(kiai_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(kiai_${name} PUBLIC ${ARGN})
endfunction()

kiai_layer(base deps::fmt deps::toml Threads::Threads)
kiai_layer(go kiai_base)
kiai_layer(net kiai_go deps::json deps::protozero deps::zlib)
kiai_layer(backend kiai_net deps::highway)
kiai_layer(endgame kiai_backend)
kiai_layer(search kiai_endgame)
kiai_layer(data kiai_search)
kiai_layer(play kiai_data)
kiai_layer(engine kiai_play)
kiai_layer(api kiai_engine)
kiai_layer(http kiai_engine)
kiai_layer(cluster kiai_http)
kiai_layer(server kiai_cluster)
kiai_layer(train kiai_cluster)
kiai_layer(cli kiai_server kiai_train deps::cli11)

# No inner loop lives in these, and optimising them fully takes a quarter of the build.
foreach(layer engine api http cluster server train cli)
  target_compile_options(kiai_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

if(NOT KIAI_ENGINE_ONLY)
  target_link_libraries(kiai_base PUBLIC deps::crypto deps::uchardet deps::zstd)
  target_link_libraries(kiai_data PUBLIC deps::sqlite)
endif()

if(WIN32)
  file(GLOB platform CONFIGURE_DEPENDS base/windows/*.cc)
  # The macros of windows.h must reach no other file.
  set_source_files_properties(${platform} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(kiai_base PUBLIC bcrypt psapi shell32 winmm ws2_32)
  target_link_options(kiai_base PUBLIC LINKER:--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
else()
  file(GLOB platform CONFIGURE_DEPENDS base/posix/*.cc)
  target_link_libraries(kiai_base PUBLIC ${CMAKE_DL_LIBS})
endif()
target_sources(kiai_base PRIVATE ${platform})

file(GLOB reference_backend CONFIGURE_DEPENDS backend/reference/*.cc)
target_sources(kiai_backend PRIVATE ${reference_backend})
kiai_add_cpu(kiai_backend)
kiai_add_cuda(kiai_backend)
kiai_add_opencl(kiai_backend)

target_compile_definitions(kiai_engine PUBLIC KIAI_VERSION="${PROJECT_VERSION}")
kiai_embed(kiai_engine review_report_css ${CMAKE_CURRENT_SOURCE_DIR}/engine/review_report.css)
kiai_embed(kiai_net net_for_9x9 ${PROJECT_SOURCE_DIR}/nets/9x9.safetensors)
kiai_embed(kiai_net net_for_all_boards ${PROJECT_SOURCE_DIR}/nets/all.safetensors)
kiai_add_web(kiai_server)

if(TARGET deps::httplib)
  file(GLOB httplib_sources CONFIGURE_DEPENDS http/httplib/*.cc)
  target_sources(kiai_http PRIVATE ${httplib_sources})
  target_link_libraries(kiai_http PRIVATE deps::httplib)
else()
  target_sources(kiai_http PRIVATE http/absent/absent.cc)
endif()

if(TARGET deps::nats)
  add_library(kiai_nats STATIC cluster/nats/nats_bus.cc)
  target_link_libraries(kiai_nats PUBLIC kiai_cluster PRIVATE deps::nats)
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
  file(GLOB torch_sources CONFIGURE_DEPENDS train/torch/*.cc)
  add_library(kiai_torch STATIC ${torch_sources})
  target_link_libraries(kiai_torch PUBLIC kiai_train PRIVATE deps::torch)
  kiai_add_cuda_training(kiai_torch)
  # Torch's headers take longer to compile than all this code, so they are always read once.
  set_target_properties(kiai_torch PROPERTIES UNITY_BUILD ON)

  add_executable(kiai-train cli/main/kiai_train.cc)
  target_link_libraries(kiai-train PRIVATE kiai_cli kiai_torch $<TARGET_NAME_IF_EXISTS:kiai_nats>)
  add_dependencies(programs kiai-train)
endif()
