# kiai_embed(TARGET FUNCTION FILE) defines `std::string_view FUNCTION()`, the bytes of FILE, in the
# namespace of the target's layer.
function(kiai_embed target function file)
  get_target_property(layer ${target} KIAI_LAYER)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
  if(EMSCRIPTEN)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_in_wasm.cc.in ${source} @ONLY)
  else()
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cc.in ${source} @ONLY)
  endif()
  # Link-time optimisation loses the symbols that assembly defines.
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} COMPILE_OPTIONS -fno-lto
                                                   SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
