# What `cmake --install` copies, in the components that cmake/Package.cmake packs.

include(CMakePackageConfigHelpers)
set(docs ${CMAKE_INSTALL_DOCDIR})
set(private_libraries ${CMAKE_INSTALL_LIBDIR}/kiai)
if(WIN32)
  set(private_libraries ${CMAKE_INSTALL_BINDIR})
  install(CODE "set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
                set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)" COMPONENT bundled EXCLUDE_FROM_ALL)
  set_property(GLOBAL APPEND PROPERTY kiai_debian_packages mingw-w64-common libicu72)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME engine)
install(TARGETS kiai libkiai EXPORT kiai_targets RUNTIME_DEPENDENCY_SET linked_libraries
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/api/kiai.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${docs})
install(DIRECTORY docs examples DESTINATION ${docs}
        PATTERN __pycache__ EXCLUDE
        PATTERN *.py PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                 WORLD_READ WORLD_EXECUTE)

if(TARGET kiai-train)
  set_target_properties(kiai-train PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kiai-train COMPONENT trainer)
  install(FILES packaging/systemd/kiai-serve.service DESTINATION ${docs}/systemd COMPONENT trainer)
endif()

# For the portable archive: every library that a bare system may lack.
install(RUNTIME_DEPENDENCY_SET linked_libraries
        DIRECTORIES ${KIAI_RUNTIME_FOLDERS}
        PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so)" "^api-ms-"
            "^(advapi32|bcrypt|crypt32|kernel32|msvcrt|psapi|shell32|user32|winmm|ws2_32)\\.dll"
            "^(iphlpapi|mswsock|secur32|wldap32)\\.dll"
        LIBRARY DESTINATION ${private_libraries} COMPONENT bundled EXCLUDE_FROM_ALL
        RUNTIME DESTINATION ${private_libraries} COMPONENT bundled EXCLUDE_FROM_ALL)

install(EXPORT kiai_targets NAMESPACE kiai:: FILE kiaiConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/kiai)
write_basic_package_version_file(kiaiConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kiaiConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/kiai)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/kiai.pc.in kiai.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kiai.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The notices of the libraries as they were found, which only Debian keeps in a known place.
get_property(packages GLOBAL PROPERTY kiai_debian_packages)
foreach(package IN LISTS packages)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${docs}/third-party
          RENAME ${package}.txt OPTIONAL)
endforeach()
foreach(licence Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3 MPL-2.0)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${docs}/third-party OPTIONAL)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/src/web/licences.txt DESTINATION ${docs}/third-party
        RENAME web-app.txt OPTIONAL)

# What starts the web app with a double click.
if(WIN32 AND NOT KIAI_ENGINE_ONLY)
  configure_file(packaging/launchers/start-kiai.cmd.in start-kiai.cmd @ONLY NEWLINE_STYLE CRLF)
  install(FILES ${PROJECT_BINARY_DIR}/start-kiai.cmd DESTINATION .)
elseif(NOT KIAI_ENGINE_ONLY)
  install(PROGRAMS packaging/launchers/start-kiai DESTINATION . COMPONENT bundled EXCLUDE_FROM_ALL)
  install(FILES packaging/launchers/kiai.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES packaging/launchers/kiai.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

if(WIN32 OR ANDROID)
  return()
endif()

install(FILES packaging/systemd/kiai-contribute.service DESTINATION ${docs}/systemd)

# A path that is searched for the libraries' own libraries too, which a RUNPATH is not.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(kiai PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/kiai)
set_target_properties(libkiai PROPERTIES INSTALL_RPATH $ORIGIN/kiai)
foreach(target kiai libkiai)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

# Off the PATH, where they would hide the real ones.
set(compat ${CMAKE_INSTALL_LIBEXECDIR}/kiai)
file(RELATIVE_PATH compat_to_bin ${CMAKE_INSTALL_FULL_LIBEXECDIR}/kiai ${CMAKE_INSTALL_FULL_BINDIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed)
foreach(name katago leelaz)
  file(CREATE_LINK ${compat_to_bin}/kiai ${PROJECT_BINARY_DIR}/installed/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/installed/${name} DESTINATION ${compat})
endforeach()

# kiai writes these itself, from its options' declarations.
function(kiai_install_reference format name folder)
  set(file ${PROJECT_BINARY_DIR}/installed/${name})
  add_custom_command(TARGET reference POST_BUILD VERBATIM
                     COMMAND kiai reference --format ${format} > ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(reference ALL)
  add_dependencies(programs reference)
  kiai_install_reference(man kiai.1 man/man1)
  kiai_install_reference(bash kiai bash-completion/completions)
  kiai_install_reference(zsh _kiai zsh/vendor-completions)
  kiai_install_reference(fish kiai.fish fish/vendor_completions.d)
endif()
