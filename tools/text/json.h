// JSON as the commands write it.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/text/escapes.h"

namespace margay::tools {

/// Members keep the order in which they are added.
using Json = nlohmann::ordered_json;

template <class Elements, class Describe>
Json arrayOf(const Elements& elements, Describe describe) {
  Json array = Json::array();
  for (const auto& element : elements) array.push_back(describe(element));
  return array;
}

inline void makeUtf8(Json& json) {
  if (json.is_string()) json = asUtf8(json.get_ref<std::string&>());
  if (json.is_structured()) std::for_each(json.begin(), json.end(), makeUtf8);
}

inline std::string fileText(Json json) {
  makeUtf8(json);
  return json.dump(2) + '\n';
}

}  // namespace margay::tools
