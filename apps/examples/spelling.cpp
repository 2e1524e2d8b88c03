// Finds the nearest word to each misspelt one: a small task a word, and a list that all share.
#include <cstdio>

#include <scfree/scfree.hpp>

SCFREE_FUNCTION(nearest, (In<char> word, Table<char> list, Out<int> best), {
  for (int row = 0, most = -1; row < rows(list); ++row) {
    int same = 0;
    for (int i = 0; i < columns(word); ++i) same += word[i] == at(list, row, i);
    if (same > most) most = same, best[0] = row;
  }
});

int main() {
  const std::string_view words = "applelemonmango";
  const scfree::Shared list(std::vector(words.begin(), words.end()));
  const scfree::Columns letters{5};
  scfree::Runtime runtime;
  scfree::Batcher batcher(runtime);
  const auto check = task_kind(batcher, nearest, letters, letters, scfree::Columns{1});
  for (const std::string_view typed : {"lemno", "mongo", "aple"})
    check.submit([=](auto word) { typed.copy(word.data(), word.size()); },
                 [=](auto best) { std::printf("%.5s\n", &words[5 * best[0]]); }, list);
  batcher.wait();
}
