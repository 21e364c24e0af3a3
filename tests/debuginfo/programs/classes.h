namespace shapes
{
struct Empty {
};

/* Compilers describe this only in the unit that defines its destructor. */
struct Keyed {
    virtual ~Keyed();
    int key;
};

struct Shared {
    int shared;
};

struct Derived : Empty, Keyed, virtual Shared {
    int own;
    void (Keyed::*method)();
    int area(int scale) const;
    static Keyed instance;
};
} // namespace shapes
