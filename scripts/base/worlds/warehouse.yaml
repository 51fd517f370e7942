types:
  product: {names: [M8 bolt, packing tape, AA battery, work gloves, LED panel, SKU 4471, glass vase, copper pipe, Atlas, pallet wrap], unnamed: 16, also: [item, article]}
  fragile product: {of: product, also: [is fragile, breakable]}
  depot: {names: [North Hub, Dockside, unit 14, Eastgate, Atlas, Millbrook], also: [warehouse, storage site]}
  supplier: {names: [Norco, Brandt GmbH, Lee Trading, fastparts, Oyelaran Ltd], unnamed: 3, also: [vendor, wholesaler]}
  worker: {names: [Jo Marsh, Imran Butt, Petra Kral, Sean Doyle, Amy Zhou], unnamed: 10, also: [employee, staff member]}
  delivery: {unnamed: 45, also: [shipment, consignment]}
relations:
  supplies: {from: supplier, to: product, most: 6, also: [provides, sells]}
  stored at: {from: product, to: depot, most: 3, also: [kept in, held at]}
  works at: {from: worker, to: depot, also: [workplace, employed at]}
  reports to: {from: worker, to: worker, optional: yes, also: [supervisor, managed by]}
  goods: {from: delivery, to: product, also: [contents, item delivered]}
  delivered to: {from: delivery, to: depot, also: [receiving site, sent to]}
  quantity: {from: delivery, number: [5, 2000], also: [number of units, amount]}
  received on: {from: delivery, date: [2024-01-01, 2024-12-31], also: [delivery date, arrived]}
  weight: {from: product, number: [0.1, 60.0], also: [mass, kilograms]}
  unit price: {from: product, number: [1, 400], also: [cost, price each]}
  category: {from: product, text: [hardware, electrical, packaging, safety], also: [product group, department]}
  floor area: {from: depot, number: [500, 30000], also: [size, square metres]}
  shift start: {from: worker, number: [0, 23], also: [clocks in at, starting hour]}
  hired: {from: worker, year: [1998, 2024], also: [year joined, employed since]}
