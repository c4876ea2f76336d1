# kiai_add_web(TARGET) bundles web/, and embeds that as web_page(), web_script() and web_style().
# The build never touches the network. Without Node or its packages the rest still builds, and
# `kiai ui` says what is missing.
function(kiai_add_web target)
  set(web ${PROJECT_SOURCE_DIR}/web)
  find_program(KIAI_NODE NAMES node nodejs)
  if(KIAI_NODE AND EXISTS ${web}/node_modules/esbuild)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/web)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
    add_custom_command(OUTPUT ${out}/app.js ${out}/app.css
                       COMMAND ${KIAI_NODE} ${web}/build.js ${out}
                       DEPENDS ${sources} ${web}/build.js ${web}/bundling.js ${web}/package-lock.json
                       COMMENT "Bundling the web app" VERBATIM)
    set(outcome "built with ${KIAI_NODE}")
  else()
    set(out ${CMAKE_CURRENT_BINARY_DIR}/no-web)
    file(CONFIGURE OUTPUT ${out}/app.js CONTENT "")
    file(CONFIGURE OUTPUT ${out}/app.css CONTENT "")
    set(outcome "not built; it needs Node 18 or later, and `npm ci --prefix web`")
  endif()
  kiai_embed(${target} web_page ${web}/index.html)
  kiai_embed(${target} web_script ${out}/app.js)
  kiai_embed(${target} web_style ${out}/app.css)
  message(STATUS "Web app: ${outcome}")
endfunction()
