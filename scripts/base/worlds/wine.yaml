types:
  wine: {names: [Old Block Reserve, Casa Alta Tinto, Bin 28, Morning Fog, Clos Marie, La Perla, Stony Creek, cuvee 9, Black Heron], unnamed: 16, also: [bottle, wine label]}
  sparkling wine: {of: wine, also: [sparkling, bubbly]}
  organic wine: {of: wine, also: [is organic, organic]}
  winery: {names: [Stony Creek, Domaine Roux, Bodega Sol, Hillcrest, Villa Neri, Kloof Estate], unnamed: 3, also: [producer, wine estate]}
  region: {names: [Rioja, Tuscany, Napa, Mosel, Barossa, Loire], also: [wine region, growing area]}
  grape: {names: [merlot, riesling, syrah, chardonnay, pinot noir, tempranillo], also: [grape variety, varietal]}
  dish: {names: [lamb, oysters, pasta, blue cheese, salmon, curry], also: [food, meal]}
  vintage: {unnamed: 50, also: [yearly result, harvest]}
relations:
  produces: {from: winery, to: wine, most: 5, also: [makes, maker of]}
  located in: {from: winery, to: region, also: [based in, in]}
  made from: {from: wine, to: grape, most: 3, also: [grapes used, contains]}
  pairs with: {from: wine, to: dish, most: 3, also: [goes well with, food match]}
  owns: {from: winery, to: winery, optional: yes, also: [parent of, has subsidiary]}
  vintage of: {from: vintage, to: wine, also: [for wine, harvest of]}
  year: {from: vintage, year: [2010, 2022], also: [harvest year, vintage year]}
  score: {from: vintage, number: [78, 100], also: [rating, points]}
  number of cases: {from: vintage, number: [50, 9000], also: [cases produced, output]}
  price: {from: wine, number: [6, 250], also: [cost per bottle, cost]}
  alcohol: {from: wine, number: [8.0, 15.5], also: [ABV, alcohol percentage]}
  established: {from: winery, year: [1750, 2015], also: [founded in, founding year]}
  hectares: {from: [winery, region], number: [3, 5000], also: [vineyard area, planted area]}
  colour: {from: wine, text: [red, white, rose], also: [color, wine colour]}
