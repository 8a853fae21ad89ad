#include "heddle/core/distributed/collective.hpp"

#include <new>
#include <string>

namespace heddle::detail {

void together(const Communicator& ranks, const std::function<void()>& action) {
  enum class Fault { none, input, operand, declined, other };
  Fault fault = Fault::none;
  std::string message;
  try {
    action();
  } catch (const std::bad_alloc&) {
    fault = Fault::other;
    message = "out of memory";
  } catch (const std::exception& error) {
    fault = dynamic_cast<const InputError*>(&error) != nullptr     ? Fault::input
            : dynamic_cast<const OperandError*>(&error) != nullptr ? Fault::operand
            : dynamic_cast<const Declined*>(&error) != nullptr     ? Fault::declined
                                                                   : Fault::other;
    message = error.what();
  } catch (...) {
    fault = Fault::other;
    message = "an exception of an unknown type";
  }
  const auto first = static_cast<int>(ranks.least(fault == Fault::none ? ranks.size() : ranks.rank()));
  if (first == ranks.size()) return;
  ranks.broadcast(fault, first);
  ranks.broadcast(message, first);
  if (fault == Fault::input) throw InputError(message);  // which names its file
  if (ranks.size() > 1) message.insert(0, "rank " + std::to_string(first) + ": ");
  if (fault == Fault::operand) throw OperandError(message);
  if (fault == Fault::declined) throw Declined(message);
  throw Error(message);
}

void share_fault(const Communicator& ranks, const std::exception_ptr& fault) {
  together(ranks, [&] {
    if (fault) std::rethrow_exception(fault);
  });
}

}  // namespace heddle::detail
