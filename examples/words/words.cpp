#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

std::map<std::string, int> tally(const std::vector<std::string> &words) {
    std::map<std::string, int> counts;
    for (const std::string &word : words) counts[word]++;
    return counts;
}

// The first of the longest.
std::string longest(const std::vector<std::string> &words) {
    if (words.empty()) throw std::invalid_argument("no words");
    std::string best = words[0];
    for (const std::string &word : words)
        if (word.size() > best.size()) best = word;
    return best;
}

void reverse_all(std::vector<std::string> &words) {
    for (std::string &word : words) std::reverse(word.begin(), word.end());
}
