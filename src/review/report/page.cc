#include "review/report/page.h"

#include <fmt/format.h>

namespace kiai::review {

std::string_view review_report_css();

std::string report_page(std::string_view title, std::string_view body, std::string_view footer) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>\n"
      "<meta http-equiv='Content-Security-Policy' "
      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<title>{}</title>\n<style>\n{}</style>\n<body>\n{}<footer>{}</footer>\n</html>\n",
      title, review_report_css(), body, footer);
}

}  // namespace kiai::review
