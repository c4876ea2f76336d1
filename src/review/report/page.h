// The frame of kiai's reports: one page that has no script and loads nothing.
#pragma once

#include <string>
#include <string_view>

namespace kiai::review {

// All three are markup already.
std::string report_page(std::string_view title, std::string_view body, std::string_view footer);

}  // namespace kiai::review
