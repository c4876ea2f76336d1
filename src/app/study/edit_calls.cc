#include "app/study/edit_calls.h"

#include "go/records/sgf/rules.h"

namespace kiai::app {
namespace {

// Takes the request's node, and returns the one to show. It may add to the answer.
using NodeEdit = int (*)(library::Edit& edit, int node, const Request& request, Json& answer);

int play_line(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  std::vector<go::Move> line;
  for (const Json& move : request["line"]) line.push_back(move_from(move, edit.game().size()));
  const go::Color color = request.arguments.contains("color") ? player_from(request["color"])
                                                              : edit.game()[node].to_move;
  return request.is_set("isTry") ? edit.try_line(node, color, line) : edit.play(node, color, line);
}

int set_stone(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  return edit.set_stone(
      node, {color_from(request["color"]), point_from(request["point"], edit.game().size())});
}

int set_mover(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  return edit.set_mover(node, player_from(request["color"]));
}

int set_mark(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  const go::BoardSize size = edit.game().size();
  library::toggle_mark(
      edit.tree().nodes[node],
      {request.text("kind"), point_from(request["point"], size), request.text("text")}, size);
  return node;
}

int set_comment(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  edit.set_comment(node, request["text"].get<std::string>(), request["was"].get<std::string>());
  return node;
}

int promote_line(library::Edit& edit, int node, const Request& /*request*/, Json& /*answer*/) {
  edit.promote(node);
  return node;
}

int cut_variation(library::Edit& edit, int node, const Request& /*request*/, Json& answer) {
  const library::Cutting cutting = edit.cut(node);
  answer["cutting"] = {{"place", cutting.place}, {"sgf", cutting.sgf}};
  return edit.game()[node].parent;
}

int paste_variation(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  const Json& cutting = request["cutting"];
  return edit.paste(
      node, {static_cast<int>(integer_from(cutting.at("place"), "the place", {0, INT32_MAX})),
             cutting.at("sgf").get<std::string>()});
}

// Only what the request names changes.
int set_info(library::Edit& edit, int node, const Request& request, Json& /*answer*/) {
  for (const char* name : {"PB", "BR", "PW", "WR", "RE", "DT", "EV"}) {
    if (request.arguments.contains(name)) edit.set_info(name, request.text(name));
  }
  if (request.arguments.contains("rules")) {
    edit.set_info("RU",
                  go::format_sgf_rules(rules_from({{"rules", request["rules"]}, {"komi", 0}})));
  }
  if (request.arguments.contains("komi")) edit.set_komi(request["komi"].get<float>());
  return node;
}

Json make_edit(library::Library& library, NodeEdit change, const Request& request) {
  Json answer;
  go::SgfTree edited;
  int shown = 0;
  const library::GameHandle game =
      library.change(request["id"].get<std::string>(), [&](library::Edit& edit) {
        shown = change(edit, edit.game().require(node_id_from(request["at"])), request, answer);
        edited = edit.tree();
      });
  answer["at"] = (*game)[library::find_again(edited, shown, *game)].id;
  return answer;
}

}  // namespace

Calls edit_calls(library::Library& library) {
  Calls calls;
  for (const auto& [name, change] :
       std::initializer_list<std::pair<const char*, NodeEdit>>{{"edit/play", play_line},
                                                               {"edit/stone", set_stone},
                                                               {"edit/mover", set_mover},
                                                               {"edit/mark", set_mark},
                                                               {"edit/comment", set_comment},
                                                               {"edit/promote", promote_line},
                                                               {"edit/paste", paste_variation},
                                                               {"edit/info", set_info}}) {
    calls[name] = [&library, edit = change](const Request& request) {
      return make_edit(library, edit, request);
    };
  }
  // A page's offer to undo may be gone before the user notices the loss.
  calls["edit/cut"] = [&](const Request& request) {
    library.copy_to_trash(request["id"].get<std::string>());
    return make_edit(library, cut_variation, request);
  };
  calls["edit/encoding"] = [&](const Request& request) {
    return Json(
        library.change_encoding(request["id"].get<std::string>(), request.text("encoding")));
  };
  return calls;
}

}  // namespace kiai::app
