types:
  tower: {names: [Meridian Tower, The Needle, One Canal Plaza, Block 88, Sky Garden, Halden House, the Pencil, Crown Point], unnamed: 18, also: [skyscraper, high-rise]}
  listed tower: {of: tower, also: [is protected, heritage tower]}
  bridge: {names: [Iron Gate, Queens Crossing, Millrace Bridge, Pont Neuf, bridge 4, Harp Bridge], unnamed: 10, also: [crossing, overpass]}
  suspension bridge: {of: bridge, also: [hanging bridge]}
  architect: {names: [Lena Hart, Oskar Weil, Mina Farouk, Paulo Reis, Grace Oduya, Jun Sato], unnamed: 4, also: [designer, building designer]}
  district: {names: [Old Town, Docklands, Crown Point, Northbank, Sector 3, Linden], also: [neighbourhood, quarter]}
  river: {names: [Arle, Wend, Little Ouse, Sarn], also: [waterway, stream]}
relations:
  designed: {from: architect, to: [tower, bridge], most: 7, also: [architect of, drew up]}
  stands in: {from: [tower, bridge], to: district, also: [located in, site]}
  crosses: {from: bridge, to: river, also: [goes over, spans]}
  borders: {from: district, to: district, most: 2, symmetric: yes, also: [next to, adjacent to]}
  influenced by: {from: architect, to: architect, most: 2, also: [inspired by, follower of]}
  height: {from: [tower, bridge], number: [15, 420], also: [metres tall, structural height]}
  length: {from: bridge, number: [40, 2400], also: [total length, metres long]}
  number of floors: {from: tower, number: [8, 100], also: [storeys, floor count]}
  completed: {from: [tower, bridge], year: [1880, 2023], also: [year built, finished in]}
  material: {from: [tower, bridge], text: [steel, concrete, brick, timber], also: [built of, made from]}
  last inspected: {from: bridge, date: [2023-01-01, 2023-12-31], also: [inspection date, checked on]}
  population: {from: district, number: [4000, 120000], also: [residents, number of inhabitants]}
  nationality: {from: architect, text: [Danish, Brazilian, Egyptian, Kenyan], also: [citizenship]}
