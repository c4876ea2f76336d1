find_package(GTest REQUIRED)
kiai_dependency(rapidcheck rapidcheck.h librapidcheck-dev rapidcheck)
include(GoogleTest)

add_custom_target(unit_tests)
add_custom_target(threaded_tests)

# kiai_tests(FOLDER LIBRARY [THREADED]) builds tests/FOLDER/*.cc into FOLDER_tests.
function(kiai_tests folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    return()
  endif()
  set(target ${folder}_tests)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE KIAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test bodies compile three times as fast, and the code under test stays optimised.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${target} PRIVATE ${library} deps::rapidcheck GTest::gmock GTest::gtest_main)
  add_dependencies(unit_tests ${target})
  set(label unit)
  if(THREADED IN_LIST ARGN)
    add_dependencies(threaded_tests ${target})
    set(label unit-threaded)
  endif()
  gtest_discover_tests(${target} DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label}
                       ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

kiai_tests(base kiai_base THREADED)
kiai_tests(go kiai_go)
kiai_tests(net kiai_net)
