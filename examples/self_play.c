// kiai plays itself on 9x9. Usage: self_play [NET]
#include <kiai.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSide = 9, kVisits = 50, kMostMoves = 200 };

static void check(enum kiai_status status) {
  if (status == KIAI_OK) return;
  fprintf(stderr, "%s\n", kiai_last_error());
  exit(EXIT_FAILURE);
}

static void print_move(int color, int move) {
  printf("%s ", color == KIAI_BLACK ? "Black" : "White");
  if (move == KIAI_PASS) {
    printf("pass");
  } else {
    printf("%c%d", "ABCDEFGHJ"[move % kSide], kSide - move / kSide);
  }
}

int main(int argc, char** argv) {
  struct kiai_engine* engine = NULL;
  check(kiai_create(argc > 1 ? argv[1] : NULL, NULL, &engine));
  check(kiai_new_game(engine, kSide, kSide, "chinese", 7));

  for (int turn = 0; turn < kMostMoves; ++turn) {
    struct kiai_position position;
    check(kiai_get_position(engine, &position));
    if (position.is_over) break;

    struct kiai_report report;
    check(kiai_search(engine, kVisits, 0, NULL, NULL, &report));
    check(kiai_play(engine, position.to_move, report.best_move));
    print_move(position.to_move, report.best_move);
    printf(", expecting to lead by %.1f\n", report.root.lead);
  }
  kiai_destroy(engine);
  return EXIT_SUCCESS;
}
