cmake_minimum_required(VERSION 3.16)
project(kiai_example LANGUAGES C)

find_package(kiai 0.1 REQUIRED)

add_executable(self_play self_play.c)
target_link_libraries(self_play PRIVATE kiai::kiai)
