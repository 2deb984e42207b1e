// Looks at one real variable after damaging the words that its answer rests on.
#include "scene.h"

#include "core/tree.h"
#include "render/dot.h"
#include "render/text.h"

namespace closure::fuzz {
namespace {

/// Small enough that a huge count costs the fuzzer little time.
constexpr Limits smallLimits{.depth = 6, .children = 12, .stringLength = 64, .values = 60};

struct Victim {
  Scene *scene;
  Die variable;
  std::vector<Address> words;
};

void lookAtVariable(Scene &scene, Die variable) {
  Knowledge known(scene);
  look(known.languages.readerOf(known.scope.function)->variable(known.scope, variable), scene);
}

/// As --object and --address do.
void lookAtAddress(Scene &scene, Address address, bool isObject) {
  Knowledge known(scene);
  if (std::optional<Slot> slot = known.languages.ask([&](Language &language) {
        return isObject ? language.objectAt(address) : language.closureAt(address);
      }))
    look(*slot, scene);
}

} // namespace

void look(const Slot &slot, Scene &scene) {
  Reader reader(scene, smallLimits);
  std::vector<Value> values{decode(slot, reader)};
  markSharedBoxes(values);
  requireRendered([&](Json &json) { json.values("values", values); },
                  [&](Lines &lines) { renderValue(lines, values[0]); });
  requireHarmless(renderDot(values[0]));
  if (auto regions = attempt([&] { return explainWords(slot, reader); }))
    requireRendered([&](Json &json) { json.words(*regions); },
                    [&](Lines &lines) { renderWords(lines, *regions); });
}

Target decoders(const std::string &folder) {
  static auto scenes = Scene::loadAll(folder);
  std::vector<Victim> victims;
  for (const auto &scene : scenes)
    for (Die variable : Knowledge(*scene).scope.variables())
      if (auto words = scene->wordsReadBy([&] { lookAtVariable(*scene, variable); });
          words.size() > 1)
        victims.push_back({scene.get(), variable, std::move(words)});
  require(!victims.empty(), "the scenes have variables");

  return [victims](Input &input) {
    const Victim &victim = pick(input, victims);
    int form = input.ConsumeIntegralInRange(0, 7);
    Address address = pick(input, victim.words);
    victim.scene->damage(input, victim.words);
    if (form < 6)
      lookAtVariable(*victim.scene, victim.variable);
    else
      lookAtAddress(*victim.scene, address, form == 6);
  };
}

} // namespace closure::fuzz
