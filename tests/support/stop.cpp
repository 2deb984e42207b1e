#include "support/stop.h"

#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

namespace live {

Value Stop::show(const std::string &what) const {
  std::vector<Value> values = showAll(what);
  if (values.size() != 1)
    throw std::runtime_error("`closure show " + what + "` gave " + std::to_string(values.size()) +
                             " values");
  return values.front();
}

std::vector<Value> Stop::showAll(const std::string &what) const {
  return valuesOf(json("show", what)["values"]);
}

Json Stop::memory(const std::string &what) const { return json("memory", what); }

Json Stop::type(const std::string &what) const { return json("type", what)["type"]; }

Json Stop::json(const std::string &subcommand, const std::string &arguments) const {
  std::string text = output("closure " + subcommand + " --json " + arguments);
  Json answer = Json::parse(text);
  if (llvm::StringRef(text).trim().contains('\n') || answer["schema"] != 1)
    throw std::runtime_error("not one line of schema 1:\n" + text);
  return answer;
}

void Stop::stepToIndirectCall(bool intoCalls) const {
  constexpr int maxSteps = 200;
  for (int step = 0; step < maxSteps; ++step) {
    std::string instruction =
        output("disassemble --flavor att --count 1 --start-address " + hex(readRegister("rip")));
    if (llvm::StringRef(instruction).split("callq").second.ltrim().starts_with("*"))
      return;
    move(intoCalls ? "thread step-inst" : "thread step-inst-over");
  }
  throw std::runtime_error("no indirect call lies ahead");
}

uint64_t Stop::readRegister(const std::string &name) const {
  std::string text = output("register read --format hex " + name);
  return std::stoull(llvm::StringRef(text).split("= ").second.str(), nullptr, 16);
}

std::string Stop::printed(const std::string &label) const {
  std::string all = "\n" + session->printed();
  llvm::StringRef rest = llvm::StringRef(all).rsplit("\n" + label + " = ").second;
  if (rest.empty())
    throw std::runtime_error("the program has not printed '" + label + "':" + all);
  return rest.split('\n').first.str();
}

int64_t Stop::printedNumber(const std::string &label) const { return std::stoll(printed(label)); }

uint64_t Stop::printedAddress(const std::string &label) const {
  return std::stoull(printed(label), nullptr, 16);
}

std::string hex(uint64_t address) { return "0x" + llvm::utohexstr(address, true); }

} // namespace live
