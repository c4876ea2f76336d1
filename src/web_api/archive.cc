#include "web_api/archive.h"

#include <fmt/format.h>

#include <algorithm>
#include "base/text/markup.h"
#include "hosting/host_status.h"
#include "net/formats/net_file.h"
#include "web_api/dashboard/run_games.h"
#include "web_api/dashboard/run_progress.h"

namespace kiai::web_api {
namespace {

constexpr int kArchiveVersion = 1;

// The archive's `run` is the hash of the oldest net, which is rated and so never deleted. Runs with
// one seed share that net, and a run shares more with its copies, so the later nets must agree too.
bool is_archive_of(WebJson& archive, const data::RunIndex& index) {
  if (!archive["run"].is_string() || !index.net_with_hash(archive["run"])) return false;
  const WebJson& listed = archive["nets"];
  return std::ranges::all_of(index.nets(), [&](const data::NetEntry& net) {
    const auto entry = listed.find(fmt::format("{:09}", net.number));
    return entry == listed.end() || entry->value("file", "") == "nets/" + net.sha256;
  });
}

WebJson open_archive(const Path& out, const data::RunIndex& index,
                     const std::vector<data::NetEntry>& nets) {
  const Path file = out / "index.json";
  if (!std::filesystem::exists(out) || std::filesystem::is_empty(out)) {
    make_directory(out);
    WebJson empty{{"format", "kiai-archive"},
                  {"version", kArchiveVersion},
                  {"run", nets.front().sha256},
                  {"nets", WebJson::object()},
                  {"chunks", WebJson::object()}};
    write_file_atomically(file, dump_json(empty));
    return empty;
  }
  WebJson stored = std::filesystem::exists(file)
                       ? WebJson::parse(read_file(file, 1 << 30), nullptr, false)
                       : WebJson();
  if (!stored.is_object() || stored["format"] != "kiai-archive") {
    throw UsageError(fmt::format("{} holds other files; name a new folder", out.string()));
  }
  if (stored["version"] != kArchiveVersion)
    throw Error(fmt::format("{} is of a newer format; upgrade kiai", file.string()));
  if (!is_archive_of(stored, index)) {
    throw UsageError(
        fmt::format("{} is the archive of another run; name a new folder", out.string()));
  }
  return stored;
}

// Nothing if the disk limit has just taken it.
std::optional<std::string> read_if_stored(const Path& file) {
  return std::filesystem::exists(file) ? std::optional(read_file(file, net::kMaxNetBytes))
                                       : std::nullopt;
}

void archive_net(const Path& run, const data::NetEntry& net, const Path& out, WebJson& listed) {
  const std::string name = "nets/" + net.sha256;
  if (!std::filesystem::exists(out / name)) {
    const std::optional<std::string> bytes = read_if_stored(run / net.file());
    if (!bytes) return;
    write_file_atomically(out / name, *bytes);
  }
  WebJson& entry = listed[fmt::format("{:09}", net.number)] = net_json(net);
  entry["file"] = name;
}

void archive_chunk(const Path& run, const data::ChunkEntry& chunk, const Path& out,
                   WebJson& listed) {
  const std::string key = chunk.file().stem().string();
  if (listed.contains(key) && listed[key]["sha256"] == chunk.sha256) return;
  const std::optional<std::string> bytes = read_if_stored(run / chunk.file());
  if (!bytes) return;
  const std::vector<data::GameRecord> games = data::decode_chunk(*bytes).games;
  const std::string sgf = fmt::format("sgf/{}.sgf", key);
  write_file_atomically(out / chunk.file(), *bytes);
  write_file_atomically(out / sgf, sgf_collection_of(games));
  listed[key] = {{"first_game", chunk.first_game},
                 {"games", std::ranges::count_if(games, data::is_played)},
                 {"sha256", chunk.sha256},
                 {"file", chunk.file().generic_string()},
                 {"sgf", sgf}};
}

std::string archive_cell(const WebJson& value) {
  return "<td>" + markup_text(value.is_string() ? value.get<std::string>()
                              : value.is_null() ? ""
                                                : dump_json(value));
}

std::string archive_link(const WebJson& file, const std::string& saved_as, std::string_view text) {
  return fmt::format("<td><a href='{}' download='{}'>{}</a>", markup_text(file.get<std::string>()),
                     markup_text(saved_as), text);
}

std::string archive_html(const std::string& title, WebJson& archive) {
  std::string body = "<h2>Nets</h2><table><tr><th>Net<th>Games<th>Steps<th>Elo<th>± (95%)<th>\n";
  for (WebJson& net : archive["nets"]) {
    body += "<tr>";
    for (const char* key : {"number", "games", "steps", "elo", "margin"})
      body += archive_cell(net[key]);
    body += archive_link(net["file"], fmt::format("net-{}.safetensors", dump_json(net["number"])),
                         "Download") +
            '\n';
  }
  if (!archive["contributors"].empty())
    body += "</table><h2>Contributors</h2><table><tr><th>Name<th>Games\n";
  for (WebJson& worker : archive["contributors"])
    body += "<tr>" + archive_cell(worker["name"]) + archive_cell(worker["games"]) + '\n';
  body += "</table><h2>Games</h2><table><tr><th>From<th>Games<th><th>\n";
  for (WebJson& chunk : archive["chunks"]) {
    body += "<tr>" + archive_cell(chunk["first_game"]) + archive_cell(chunk["games"]) +
            archive_link(chunk["sgf"], "", "SGF") +
            archive_link(chunk["file"], "", "Training data") + '\n';
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'><title>{0}</title>\n"
      "<style>:root {{ color-scheme: light dark }} body {{ font: 1rem/1.5 system-ui; max-width: "
      "48rem; margin: auto; padding: 1rem }}\n"
      "td, th {{ padding: 0 1.5rem 0 0; text-align: left }}</style>\n"
      "<h1>{0}</h1><p>A training run of kiai. <a href='index.json'>index.json</a> lists the same "
      "files.</p>\n{1}</table></html>\n",
      markup_text(title), body);
}

}  // namespace

ArchiveTotals write_archive(const Path& run, const Path& out) {
  const data::RunIndex index(run, /*create=*/false);
  std::vector<data::NetEntry> nets = index.nets();
  if (nets.empty()) throw Error(fmt::format("{} has no net yet", run.string()));
  WebJson archive = open_archive(out, index, nets);
  for (const char* folder : {"nets", "chunks", "sgf"}) make_directory(out / folder);

  for (const data::NetEntry& net : nets) archive_net(run, net, out, archive["nets"]);
  for (const data::ChunkEntry& chunk : index.chunks())
    archive_chunk(run, chunk, out, archive["chunks"]);
  WebJson& contributors = archive["contributors"] = WebJson::array();
  if (std::filesystem::exists(hosting::Ledger::file_in(run))) {
    for (const hosting::Contributor& worker :
         hosting::contributors_of(hosting::Ledger(run, /*create=*/false), INT_MAX)) {
      if (worker.games > 0)
        contributors.push_back({{"name", worker.name}, {"games", worker.games}});
    }
  }
  write_file_atomically(out / "index.json", dump_json(archive));
  write_file_atomically(out / "index.html",
                        archive_html(std::filesystem::canonical(run).filename().string(), archive));

  ArchiveTotals totals{.nets = static_cast<std::int64_t>(archive["nets"].size())};
  for (const WebJson& chunk : archive["chunks"]) totals.games += chunk.value("games", 0);
  return totals;
}

}  // namespace kiai::web_api
