// No Database can be opened, so its other methods are never reached.
#include "data/run/sqlite.h"

#include "base/error.h"

namespace kiai::data {
namespace {

[[noreturn]] void lack_sqlite() {
  throw Error("this kiai only plays and analyses; for runs, build without KIAI_ENGINE_ONLY");
}

}  // namespace

Database::Database(const Path& /*path*/, bool /*create*/) { lack_sqlite(); }

bool Database::is_corrupt(const Path& /*path*/) { lack_sqlite(); }

void Database::Close::operator()(sqlite3* /*connection*/) const {}

std::int64_t Database::Row::integer(int /*column*/) const { lack_sqlite(); }

double Database::Row::real(int /*column*/) const { lack_sqlite(); }

std::string Database::Row::text(int /*column*/) const { lack_sqlite(); }

void Database::run(const char* /*sql*/, std::initializer_list<Value> /*values*/,
                   const std::function<void(const Row&)>& /*on_row*/) const {
  lack_sqlite();
}

std::int64_t Database::integer(const char* /*sql*/, std::initializer_list<Value> /*values*/) const {
  lack_sqlite();
}

std::string Database::text(const char* /*sql*/, std::initializer_list<Value> /*values*/) const {
  lack_sqlite();
}

void Database::transaction(const std::function<void()>& /*work*/) const { lack_sqlite(); }

}  // namespace kiai::data
