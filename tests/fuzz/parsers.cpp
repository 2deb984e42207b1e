// The targets whose input is text, or a short string of bytes.
#include "targets.h"

#include "blocks/encoding.h"
#include "commands/options.h"
#include "cxx/spelling.h"
#include "debuginfo/location.h"
#include "heap/census.h"
#include "render/text.h"

namespace closure::fuzz {
namespace {

/// The lower half of the address space is readable, and its words point to each other.
class HalfMemory final : public Memory {
  size_t readSome(Address address, std::span<uint8_t> buffer) override {
    if (address > INT64_MAX)
      return 0;
    std::ranges::fill(buffer, static_cast<uint8_t>(address));
    return buffer.size();
  }
  bool isOnStack(Address) override { return false; }
};

/// Every third register has been overwritten.
class PartialFrame final : public Frame {
  bool readRegister(Register reg, std::span<uint8_t> buffer) override {
    std::ranges::fill(buffer, static_cast<uint8_t>(reg));
    return static_cast<uint8_t>(reg) % 3 != 0;
  }
  Address canonicalFrameAddress() override { return 0x7fff'0000; }
  bool isInnermost() override { return true; }
  unsigned inlineDepth() override { return 0; }
};

void requireSignatureRendered(const std::optional<Signature> &signature) {
  if (signature)
    requireRendered([&](Json &json) { json.signature("type", *signature); },
                    [&](Lines &lines) { renderSignature(lines, "value", *signature); });
}

} // namespace

void paths(Input &input) {
  std::string text = input.ConsumeRemainingBytesAsString();
  attempt([&] { return heap::SourceLine::parse(text).matches({.file = text, .line = 1}); });
  std::vector<Step> steps = parsePath(text);
  require(!steps.empty() && !steps[0].isSubscript, "a path starts with a name", text);
}

void options(Input &input) {
  constexpr std::array words{"--return", "--call", "--current", "--address", "--object", "--json",
                             "--depth",  "--at",   "-j",        "-D",        "--",       ""};
  std::vector<std::string> arguments;
  while (input.remaining_bytes() > 0) {
    std::string argument = input.PickValueInArray(words);
    if (input.ConsumeBool())
      argument += input.ConsumeRandomLengthString();
    // LLDB passes C strings.
    arguments.push_back(argument.substr(0, argument.find('\0')));
  }
  std::vector<Subject> subjects;
  bool flag = false;
  std::optional<uint32_t> number;
  std::optional<std::string> text;
  Options parser("show");
  parser.subjects(subjects);
  parser.flag("-j,--json", flag, "");
  parser.number("-D,--depth", number, "");
  parser.value("--at", "", text, "");
  parser.parse(arguments);
  require(subjects.size() <= arguments.size(), "an argument names one value at most");
}

void locations(Input &input) {
  HalfMemory memory;
  PartialFrame frame;
  LocationContext context{memory};
  if (input.ConsumeBool()) {
    context.frame = &frame;
    context.address = context.indexedAddress = [](uint64_t number) { return number; };
    context.frameBase = [] { return Address{0x7ffe'0000}; };
    context.entryValue = [&](Register reg) { return frame.word(reg); };
    context.entryValueIsLoaded = input.ConsumeBool();
  }
  auto offset = input.ConsumeIntegral<uint8_t>();
  (evaluateLocation(input.ConsumeRemainingBytes<uint8_t>(), context) + offset).word(memory);
}

void encodings(Input &input) {
  requireSignatureRendered(blocks::decodeSignature(input.ConsumeRemainingBytesAsString()));
}

void names(Input &input) {
  std::string name = input.ConsumeRemainingBytesAsString();
  cxx::argumentsOf(name);
  cxx::withoutArguments(name);
  cxx::withoutScopes(name);
  cxx::withoutSuffix(name);
  cxx::describeDemangled(name);
  cxx::tidy(name);
  requireSignatureRendered(cxx::parseSignature(name));
}

} // namespace closure::fuzz
