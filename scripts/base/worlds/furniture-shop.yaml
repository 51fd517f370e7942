types:
  product: {names: [Alva, Brisa 2, Oslo, Nook, Monarch, Tilde, flex 300, Hartley, Luna Duo, Corbin], unnamed: 35, also: [item, piece of furniture]}
  sofa: {of: product, also: [couch, settee]}
  table: {of: product}
  flat-pack product: {of: product, also: [needs assembly, self-assembly item]}
  material: {names: [oak, pine, steel, leather, glass, velvet], also: [substance]}
  designer: {names: [Elsa Berg, Tomas Ruiz, Yuki Mori, Nell Carter], unnamed: 5, also: [creator]}
  store: {names: [Leeds, Camden, Riverside, Oslo, Westgate], also: [branch, shop]}
relations:
  made of: {from: product, to: material, most: 3, also: [built from, material used]}
  designed by: {from: product, to: designer, optional: yes, also: [created by, design credit]}
  stocks: {from: store, to: product, most: 20, also: [carries, has in stock]}
  replaces: {from: product, to: product, optional: yes, also: [successor of, supersedes]}
  price: {from: product, number: [15, 2500], also: [cost, retail price]}
  width: {from: product, number: [30, 280], also: [width in cm, breadth]}
  height: {from: product, number: [30, 220], also: [height in cm]}
  weight: {from: product, number: [2.0, 95.0], also: [mass, weight in kg]}
  colour: {from: product, text: [white, black, grey, green, navy], also: [color, shade]}
  release date: {from: product, date: [2023-01-01, 2023-12-31], also: [launched on, on sale from]}
  closing hour: {from: store, number: [16, 22], also: [closes at, closing time]}
  country: {from: [designer, product], text: [Sweden, Italy, Japan, Poland], also: [comes from, origin]}
