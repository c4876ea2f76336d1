# One static library a layer. The order of these calls is the layer order that
# scripts/check_layers.py enforces: a folder may include only those before it.
function(kiai_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_library(kiai_${name} STATIC ${sources})
  target_include_directories(kiai_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(kiai_${name} PUBLIC ${ARGN})
endfunction()

kiai_layer(base deps::crypto deps::fmt deps::toml deps::zstd Threads::Threads)
kiai_layer(go kiai_base)
kiai_layer(net kiai_go deps::json deps::zlib)
