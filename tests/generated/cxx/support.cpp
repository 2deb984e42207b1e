#include "support.h"

#include <cstdio>

namespace {

struct OpenValue {
  bool isClosure = false;
  bool hasParts = false;
};

std::vector<OpenValue> openValues;

/// Generated text has nothing that JSON must escape.
void field(const char *key, std::string_view text) {
  std::printf(R"(,"%s":"%.*s")", key, static_cast<int>(text.size()), text.data());
}

} // namespace

extern "C" void checkpoint() {}

void beginValue(const char *name, const char *type, const char *modes) {
  if (!openValues.empty()) {
    OpenValue &parent = openValues.back();
    std::putchar(',');
    if (!std::exchange(parent.hasParts, true))
      std::printf(R"("%s":[)", parent.isClosure ? "captures" : "children");
  }
  openValues.emplace_back();
  std::printf(R"({"modes":"%s")", modes ? modes : "");
  if (name)
    field("name", name);
  if (type)
    field("type", type);
}

void endValue() {
  std::fputs(openValues.back().hasParts ? "]}" : "}", stdout);
  openValues.pop_back();
  if (openValues.empty())
    std::putchar('\n');
}

void body(int line) {
  openValues.back().isClosure = true;
  std::printf(R"(,"line":%d)", line);
}

void enumerator(const char *name) { field("case", name); }
void isEmpty() { std::fputs(R"(,"nil_depth":0)", stdout); }
void isUnordered() { std::fputs(R"(,"unordered":true)", stdout); }

void print(bool value) { std::printf(R"(,"value":%s)", value ? "true" : "false"); }
void print(long long value) { std::printf(R"(,"value":%lld)", value); }
void print(unsigned long long value) { std::printf(R"(,"value":%llu)", value); }
void print(double value) { std::printf(R"(,"value":%.17g)", value); }
void print(std::string_view value) { field("value", value); }
void print(const char *value) { print(std::string_view(value)); }
void print(const std::string &value) { print(std::string_view(value)); }
