types:
  person: {names: [Agnes Holt, Thomas Holt, Mary Quill, Josef Novak, Eliza Reed, William Holt Jr, Ida Brandt, Samuel Reed, Florence, Patrick Doyle, Hattie Moss], unnamed: 22, also: [individual, family member]}
  woman: {of: person, also: [female]}
  war veteran: {of: person, also: [veteran, is a veteran]}
  place: {names: [Cork, Leeds, Boston, Prague, Florence, Halifax, New Bedford], also: [town, locality]}
  occupation: {names: [farmer, teacher, blacksmith, nurse, tailor, miner], also: [profession, trade]}
  residence: {unnamed: 45, also: [period of residence, residency]}
relations:
  parent of: {from: person, to: person, most: 3, also: [has child, children]}
  married to: {from: person, to: person, optional: yes, symmetric: yes, also: [spouse, wed]}
  godparent: {from: person, to: person, optional: yes, also: [godchild of, has godparent]}
  born in: {from: person, to: place, also: [birthplace, native of]}
  buried at: {from: person, to: place, optional: yes, also: [place of burial, resting place]}
  worked as: {from: person, to: occupation, most: 2, also: [job, employed as]}
  date of birth: {from: person, date: [1820-01-01, 1900-12-31], also: [born on, birth date]}
  died: {from: person, year: [1901, 1980], also: [year of death, death year]}
  height: {from: person, number: [145, 198], also: [height in cm, stature]}
  has residence: {from: person, to: residence, most: 3, also: [residence record, residences]}
  at: {from: residence, to: place, also: [location, place lived]}
  moved in: {from: residence, year: [1850, 1930], also: [start year, from year]}
  household size: {from: residence, number: [1, 14], also: [number of occupants, people in household]}
  country: {from: place, text: [Ireland, England, Canada, Italy], also: [in country, nation]}
