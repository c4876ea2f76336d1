# The Python package. pip builds it through pyproject.toml. The preset `check` also makes it, in
# build/python, from the layers that the programs use. This defines pybind11::module if it can.

function(kiai_has_numpy result python)
  execute_process(COMMAND ${python} -c "import importlib.util as u; exit(not u.find_spec('numpy'))"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# kiai_add_python_module(LAYER) links that layer as kiai._core, beside links to the package's files.
function(kiai_add_python_module layer)
  set(package ${PROJECT_BINARY_DIR}/python/kiai)
  set_target_properties(${layer} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  Python_add_library(python_module MODULE WITH_SOABI $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(python_module PRIVATE ${layer})
  # Other extensions, PyTorch among them, have their own copies of some of our libraries.
  target_link_options(python_module PRIVATE LINKER:--exclude-libs,ALL,--as-needed)
  set_target_properties(python_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
  if(SKBUILD)
    install(TARGETS python_module DESTINATION kiai COMPONENT python)
    return()
  endif()

  file(MAKE_DIRECTORY ${package})
  set(sources ${PROJECT_SOURCE_DIR}/python/kiai)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py*
       ${sources}/py.typed ${sources}/torch)
  foreach(name IN LISTS names)
    file(CREATE_LINK ${sources}/${name} ${package}/${name} SYMBOLIC)
  endforeach()
endfunction()

if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.10 CONFIG REQUIRED)
elseif(KIAI_PYTHON_PACKAGE AND NOT KIAI_ENGINE_ONLY)
  if(KIAI_PYTHON)
    set(Python_EXECUTABLE ${KIAI_PYTHON})
  endif()
  find_program(Python_EXECUTABLE python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin VALIDATOR kiai_has_numpy)
  if(Python_EXECUTABLE)
    find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  endif()
  if(Python_FOUND)
    find_package(pybind11 2.10 CONFIG QUIET)
  endif()
  if(pybind11_FOUND)
    message(STATUS "Python package: built for ${Python_EXECUTABLE}")
  else()
    message(STATUS "Python package: left out (it needs pybind11, and a Python with its headers and NumPy)")
  endif()
endif()
