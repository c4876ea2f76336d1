find_package(GTest REQUIRED)
include(GoogleTest)

# A test's label says where it runs, and each of these words has a target that builds its tests:
#   quick     in the optimised build
#   core      under AddressSanitizer and UBSan: the layers that read users' files
#   unit      under those too and on arm64, with --full
#   threaded  under ThreadSanitizer, with --full
# With --full every test runs in the optimised build, also those labelled slow.
set(groups quick core unit threaded)
foreach(group IN LISTS groups)
  add_custom_target(${group}_tests)
endforeach()

# kiai_skipped_test(NAME REASON) reports tests that could not be built.
function(kiai_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo ${reason})
  set_tests_properties(${name} PROPERTIES LABELS quick SKIP_REGULAR_EXPRESSION .)
endfunction()

# kiai_tests(FOLDERS LIBRARIES LABEL [PROPERTY VALUE]...) builds the files below those folders into
# one program, named after the first: FOLDER_tests. Small layers share one, since each program takes
# seconds to read its headers.
function(kiai_tests folders library label)
  list(GET folders 0 name)
  set(target ${name}_tests)
  list(TRANSFORM folders APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
  list(FILTER sources EXCLUDE REGEX /fuzz/main/)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE KIAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             KIAI_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Test bodies compile much faster, and the code under test stays optimised.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${library} GTest::gmock GTest::gtest_main)
  foreach(group IN LISTS groups)
    if(label MATCHES ${group})
      add_dependencies(${group}_tests ${target})
    endif()
  endforeach()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} ${ARGN})
endfunction()

kiai_tests(base kiai_base core-unit-threaded)
kiai_tests(go kiai_go core-unit)
kiai_tests(life kiai_life quick-unit)
kiai_tests(net kiai_net core-unit)
kiai_tests(backend kiai_backend quick-unit-threaded)
kiai_tests("search;mcts;endgame" kiai_search quick-unit-threaded)
kiai_tests(data kiai_data core-unit)
kiai_tests("selfplay;play;match;rating" kiai_rating quick-unit-threaded)
kiai_tests("engine;protocol;review;library;api" "kiai_protocol;kiai_library;kiai_api" quick-unit-threaded)
kiai_tests("hosting;http" kiai_hosting quick-unit-threaded)
kiai_tests(download kiai_download quick-unit-threaded)
kiai_tests("train;experiment" kiai_experiment quick-unit-threaded)
kiai_tests(signature kiai_rating quick)
kiai_tests(clients kiai_cli quick)
add_dependencies(clients_tests kiai)

kiai_tests(fuzz "kiai_experiment;kiai_library;kiai_protocol" quick-unit)

if(TARGET deps::opencl)
  kiai_tests(opencl kiai_backend quick)
else()
  kiai_skipped_test(OpenCl.NeedsHeaders "OpenCL was not built")
endif()

if(KIAI_CUDA_VERSION)
  # A libcuda.so.1 that runs the kernels' own source on the CPU.
  find_package(Boost REQUIRED COMPONENTS context)
  file(GLOB sources CONFIGURE_DEPENDS emulator/*.cc)
  add_library(emulator_code OBJECT ${sources})
  set_source_files_properties(emulator/kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
      COMPILE_OPTIONS "-O1;-Wno-unknown-pragmas;-Wno-sign-compare")
  target_include_directories(emulator_code PRIVATE emulator/include . ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(emulator_code SYSTEM PRIVATE ${KIAI_CUDA_INCLUDE_DIR})
  target_compile_options(emulator_code PRIVATE -fno-strict-aliasing -fno-semantic-interposition)
  target_link_libraries(emulator_code PUBLIC Boost::context)
  foreach(name emulator old_emulator)
    add_library(${name} SHARED)
    target_link_libraries(${name} PRIVATE emulator_code)
    add_dependencies(quick_tests ${name})
    set_target_properties(${name} PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  endforeach()

  # The old one has only functions of CUDA 12.0, and poses as driver 535. Code from CUDA 13 cannot
  # run there, so to such a build it poses as 580.
  set(old_functions ${CMAKE_CURRENT_SOURCE_DIR}/emulator/cuda_12_0.map)
  target_link_options(old_emulator PRIVATE LINKER:--version-script=${old_functions})
  set_target_properties(old_emulator PROPERTIES LINK_DEPENDS ${old_functions})
  set(old_cuda 12020)
  if(KIAI_CUDA_VERSION VERSION_GREATER_EQUAL 13)
    set(old_cuda 13000)
  endif()
  function(kiai_emulate_old_driver target filter label)
    gtest_discover_tests(${target} TEST_PREFIX OldDriver. TEST_FILTER ${filter}
        DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES LABELS ${label} ENVIRONMENT KIAI_EMULATED_CUDA=${old_cuda}
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=set:${CMAKE_CURRENT_BINARY_DIR}/old_emulator)
  endfunction()

  # Runs a target's GPU tests once more on each.
  function(kiai_emulate target)
    gtest_discover_tests(${target} TEST_PREFIX Emulated. TEST_FILTER *cuda*
        DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES LABELS quick ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/emulator)
    kiai_emulate_old_driver(${target} *cuda* slow)
  endfunction()
  kiai_emulate(backend_tests)
  gtest_discover_tests(backend_tests TEST_PREFIX EmulatedLarge. TEST_FILTER *OnALargeCard*
      DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      PROPERTIES LABELS quick ENVIRONMENT KIAI_EMULATED_MULTIPROCESSORS=132
      ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=set:${CMAKE_CURRENT_BINARY_DIR}/emulator)
  kiai_tests(gpu "kiai_search;emulator" quick)
  kiai_emulate_old_driver(gpu_tests EmulatedDriver.* quick)
else()
  kiai_skipped_test(Emulator.NeedsNvcc "CUDA was not built")
endif()

if(KIAI_FUZZER)
  add_executable(fuzzer fuzz/main/libfuzzer.cc fuzz/targets.cc)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(fuzzer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(fuzzer PRIVATE KIAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzzer PRIVATE kiai_experiment kiai_library kiai_protocol -fsanitize=fuzzer)
endif()

# kiai_script_test(NAME NEEDED COMMAND...) runs the command, or skips without the path NEEDED.
function(kiai_script_test name needed)
  add_test(NAME ${name} COMMAND sh -c [[test -e "$0" || exit 77 && exec "$@"]]
                                ${needed} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS quick SKIP_RETURN_CODE 77
                       ENVIRONMENT "KIAI_PROGRAM=$<TARGET_FILE:kiai>;KIAI_DEFAULT_NET=builtin")
endfunction()

set(clients ${CMAKE_CURRENT_SOURCE_DIR}/clients)
kiai_script_test(Clients.Sabaki ${clients}/node_modules node ${clients}/sabaki.test.js)
kiai_script_test(Clients.Replays ${clients}/node_modules node ${clients}/replay.test.js)
kiai_script_test(Clients.Review ${clients}/node_modules node ${clients}/review.test.js)
set(web ${PROJECT_SOURCE_DIR}/web)
kiai_script_test(Web.Server ${web}/node_modules node ${web}/test/server.test.js)
kiai_script_test(Web.Counting ${web}/node_modules node ${web}/test/counting.test.js)
foreach(subject Play Study Library Launch Pages Dashboard)
  string(TOLOWER ${subject} name)
  kiai_script_test(Web.${subject} ${web}/node_modules/playwright-core node ${web}/test/${name}.test.js)
endforeach()
kiai_script_test(Install.ServesProgramsAndShells ${PROJECT_BINARY_DIR}/installed/kiai.1
                 ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${PROJECT_BINARY_DIR})
foreach(subject Packages Nats Nvcc Advice Libraries)
  string(TOLOWER ${subject} name)
  kiai_script_test(Setup.${subject} /bin/bash ${CMAKE_CURRENT_SOURCE_DIR}/install/setup_test.sh ${name})
endforeach()
set(shared ${PROJECT_SOURCE_DIR}/../shared)
kiai_script_test(Gtp.PassesTheSharedCases ${shared}/cases python3 ${shared}/tools/run_gtp_cases.py
                 --engine "'$<TARGET_FILE:kiai>' gtp --visits 16" ${shared}/cases)
kiai_script_test(Clients.PassesTheSharedChecks ${shared}/checks ${clients}/run_checks.sh
                 ${shared}/checks $<TARGET_FILE:kiai>)

if(TARGET python_module)
  add_dependencies(quick_tests python_module)
  kiai_script_test(Python.Package ${PROJECT_BINARY_DIR}/python/kiai
                   env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python_EXECUTABLE} -m pytest -q -rs
                   -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
else()
  kiai_skipped_test(Python.NeedsPybind11 "the Python package was not built")
endif()

if(TARGET kiai-train)
  kiai_tests(torch "kiai_torch;deps::torch" quick)
  if(TARGET emulator)
    kiai_emulate(torch_tests)
  endif()
  kiai_tests(system kiai_cli quick)
  kiai_tests(slow kiai_cli slow RUN_SERIAL TRUE TIMEOUT 1200)
  add_dependencies(system_tests programs)
  add_dependencies(slow_tests programs)
  if(TARGET kiai_nats)
    kiai_tests(hosted_run kiai_nats quick)
    add_dependencies(hosted_run_tests programs)
    # The tests, like kiai, look beside themselves for the server that test.sh unpacks.
    file(CREATE_LINK ../nats-server ${CMAKE_CURRENT_BINARY_DIR}/nats-server SYMBOLIC)
    target_link_libraries(slow_tests PRIVATE kiai_nats)
  else()
    kiai_skipped_test(Hosting.NeedsLibnats "hosting was not built")
  endif()
else()
  kiai_skipped_test(Trainer.NeedsLibTorch "kiai-train was not built")
endif()
