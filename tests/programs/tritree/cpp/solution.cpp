// A right, model-written solution: an index from payload to nodes, and a level in each node.
// Usage: solution INPUT

#include <cstddef>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

enum Side { LEFT, MIDDLE, RIGHT };

struct Node {
    std::string payload;
    int level = 0;
    int side = LEFT;  // The slot of the parent that holds this node.
    Node* parent = nullptr;
    std::unique_ptr<Node> child[3];
};

// Whether x comes before y. Both are on the same level.
static bool leftOf(const Node* x, const Node* y) {
    while (x->parent != y->parent) {
        x = x->parent;
        y = y->parent;
    }
    return x->side < y->side;
}

class Tree {
public:
    Tree() {
        root.payload = "root";
        enter(&root);
    }

    void add(int side, const std::string& a, const std::string& b) {
        const bool overwrite = b[0] == '$';
        const std::string text = overwrite ? b.substr(1) : b;
        Node* parent = deepestRightmost(a);
        if (!parent) return;
        Node* taken = parent->child[side].get();
        if (!taken) {
            auto fresh = std::make_unique<Node>();
            fresh->payload = text;
            fresh->level = parent->level + 1;
            fresh->side = side;
            fresh->parent = parent;
            enter(fresh.get());
            parent->child[side] = std::move(fresh);
        } else if (overwrite) {
            leave(taken);
            taken->payload = text;
            enter(taken);
        } else {
            std::cout << "Add operation not possible.\n";
        }
    }

    void del(int side, const std::string& a) {
        Node* owner = deepestLeftmost(a);
        if (!owner || !owner->child[side]) return;
        forget(owner->child[side].get());
        owner->child[side].reset();
    }

    void exchange(const std::string& a, const std::string& b) {
        const std::string target = b[0] == '$' ? a + b.substr(1) : b;
        std::vector<Node*> moved;
        moved.swap(index[a]);
        for (Node* node : moved) {
            node->payload = target;
            index[target].push_back(node);
        }
    }

    void print() const {
        std::vector<const Node*> row{&root};
        while (!row.empty()) {
            std::vector<const Node*> next;
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (i > 0) std::cout << " ; ";
                std::cout << row[i]->payload;
                for (const auto& below : row[i]->child) {
                    if (below) next.push_back(below.get());
                }
            }
            std::cout << '\n';
            row.swap(next);
        }
    }

private:
    Node root;
    std::map<std::string, std::vector<Node*>> index;

    void enter(Node* node) { index[node->payload].push_back(node); }

    void leave(Node* node) {
        std::vector<Node*>& bucket = index[node->payload];
        for (auto it = bucket.begin(); it != bucket.end(); ++it) {
            if (*it == node) {
                bucket.erase(it);
                return;
            }
        }
    }

    // Takes a whole subtree out of the index.
    void forget(Node* top) {
        leave(top);
        for (int s = LEFT; s <= RIGHT; ++s) {
            if (top->child[s]) forget(top->child[s].get());
        }
    }

    Node* deepestRightmost(const std::string& payload) {
        Node* best = nullptr;
        for (Node* n : index[payload]) {
            if (!best || n->level > best->level) {
                best = n;
            } else if (n->level == best->level && leftOf(best, n)) {
                best = n;
            }
        }
        return best;
    }

    Node* deepestLeftmost(const std::string& payload) {
        Node* pick = nullptr;
        for (Node* m : index[payload]) {
            if (!pick || m->level > pick->level) {
                pick = m;
            } else if (m->level == pick->level && leftOf(m, pick)) {
                pick = m;
            }
        }
        return pick;
    }
};

// Splits at the last comma of the first run of commas.
static bool splitPair(const std::string& inside, std::string& a, std::string& b) {
    const std::size_t comma = inside.find(',');
    if (comma == std::string::npos) return false;
    const std::size_t after = inside.find_first_not_of(',', comma);
    if (after == std::string::npos) return false;
    a = inside.substr(0, after - 1);
    b = inside.substr(after);
    return !a.empty();
}

static int sideOf(char letter) { return letter == 'L' ? LEFT : letter == 'M' ? MIDDLE : RIGHT; }

// Runs one line. Returns false if it is not a command.
static bool run(Tree& tree, const std::string& line) {
    for (unsigned char c : line) {
        if (c <= ' ' || c == 0x7F) return false;
    }
    const std::size_t open = line.find('(');
    if (open == std::string::npos || line.back() != ')') return false;
    const std::string name = line.substr(0, open);
    const std::string inside = line.substr(open + 1, line.size() - open - 2);
    std::string a, b;
    if (name == "AddL" || name == "AddM" || name == "AddR") {
        if (!splitPair(inside, a, b) || b == "$") return false;
        tree.add(sideOf(name[3]), a, b);
    } else if (name == "DelL" || name == "DelM" || name == "DelR") {
        if (inside.empty()) return false;
        tree.del(sideOf(name[3]), inside);
    } else if (name == "Exchange") {
        if (!splitPair(inside, a, b)) return false;
        tree.exchange(a, b);
    } else if (name == "Print" && inside.empty()) {
        tree.print();
    } else {
        return false;
    }
    return true;
}

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: solution INPUT\n";
        return 2;
    }
    std::ifstream in(argv[1]);
    if (!in) {
        std::cerr << "cannot read " << argv[1] << '\n';
        return 2;
    }
    Tree tree;
    std::string line;
    while (std::getline(in, line)) {
        if (!line.empty() && line.back() == '\r') line.pop_back();
        if (!run(tree, line)) {
            std::cout << "Input error.\n";
            break;
        }
    }
    return 0;
}
