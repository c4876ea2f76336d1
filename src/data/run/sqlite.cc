#include "data/run/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.h"

namespace kiai::data {
namespace {

constexpr int kBusyMilliseconds = 10'000;

struct Bind {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(const std::string& value) const {
    return sqlite3_bind_text(statement, index, value.data(), static_cast<int>(value.size()),
                             nullptr);
  }
};

std::string uri_of(const Path& path, bool create) {
  const Path file = absolute_path(path);
  std::string uri = file.has_root_name() ? "file:///" : "file://";
  for (const char c : file.string()) {
    uri += c == Path::preferred_separator     ? "/"
           : c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", int{c})
                                              : std::string(1, c);
  }
  // Even a reader creates a log beside the database, unless told that nobody can be writing.
  const bool is_frozen = !create && !may_write_to(file.parent_path()) &&
                         !std::filesystem::exists(Path(file) += "-wal");
  return is_frozen ? uri + "?immutable=1" : uri;
}

const char* advice_for(int status) {
  if (status == SQLITE_FULL || status == SQLITE_IOERR) {
    return "; if the disk is full, free some space and run the command again";
  }
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    return "; restore it from a copy, or move it away and `kiai train` will rebuild it from the "
           "chunks and the checkpoint, without the old ratings";
  }
  return "";
}

}  // namespace

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Database::Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Database::Row::text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return text != nullptr ? text : "";
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

Database::Database(const Path& path, bool create) : path_(path) {
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0);
  const int status = sqlite3_open_v2(uri_of(path, create).c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  check(status);
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
}

bool Database::is_corrupt(const Path& path) {
  sqlite3* connection = nullptr;
  // A connection that may write would merge the log into the database as it closes.
  sqlite3_open_v2(uri_of(path, /*create=*/true).c_str(), &connection,
                  SQLITE_OPEN_URI | SQLITE_OPEN_READONLY, nullptr);
  const std::unique_ptr<sqlite3, Close> owner(connection);
  const auto stop_at_fault = [](void* /*context*/, int /*columns*/, char** row, char** /*names*/) {
    return std::string_view(row[0]) == "ok" ? 0 : 1;
  };
  const int status =
      sqlite3_exec(connection, "PRAGMA integrity_check", stop_at_fault, nullptr, nullptr);
  return status == SQLITE_ABORT || status == SQLITE_CORRUPT;
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  throw Error(fmt::format("cannot use {}: {}{}", path_.string(), sqlite3_errmsg(connection_.get()),
                          advice_for(status)));
}

void Database::run(const char* sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& on_row) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  int index = 0;
  for (const Value& value : values) check(std::visit(Bind{statement, ++index}, value));
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    if (on_row) on_row(Row(statement));
  }
  check(status);
}

std::int64_t Database::integer(const char* sql, std::initializer_list<Value> values) const {
  std::int64_t value = 0;
  run(sql, values, [&](const Row& row) { value = row.integer(0); });
  return value;
}

std::string Database::text(const char* sql, std::initializer_list<Value> values) const {
  std::string value;
  run(sql, values, [&](const Row& row) { value = row.text(0); });
  return value;
}

void Database::transaction(const std::function<void()>& work) const {
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    // This fails harmlessly if SQLite has already rolled back.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace kiai::data
