// A thin owner of one SQLite connection. Every failure becomes an Error that names the file.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

#include "base/io/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace kiai::data {

class Database {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  Database(const Path& path, bool create);

  // Whether that is a database whose pages, with those of its log, do not fit together. Neither
  // file changes.
  static bool is_corrupt(const Path& path);

  // Runs one statement, with `values` bound to its question marks.
  void run(const char* sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& on_row = {}) const;

  // The first column of the last row; 0 or empty without one.
  std::int64_t integer(const char* sql, std::initializer_list<Value> values = {}) const;
  std::string text(const char* sql, std::initializer_list<Value> values = {}) const;

  // All of `work` takes effect, or none; and no other writer comes in between.
  void transaction(const std::function<void()>& work) const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  void check(int status) const;

  Path path_;
  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace kiai::data
