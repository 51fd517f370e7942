types:
  message: {names: [Q3 forecast, Lunch on Friday, Invoice 4471, welcome aboard, Server outage, Final message, Contract draft, Travel], unnamed: 34, also: [email, mail]}
  unread: {of: message, also: [is unread, unopened message]}
  flagged message: {of: message, also: [is starred, marked important]}
  contact: {names: [Anna Roth, Ben Ito, Chloe Adams, Deepak Rao, Eva Novak, helpdesk], unnamed: 5, also: [person, correspondent]}
  folder: {names: [Inbox, Receipts, Old 2019, Projects, Travel], also: [mailbox, directory]}
  attachment: {names: [budget.xlsx, logo.png, scan 12, slides v2], unnamed: 14, also: [file, attached document]}
  company: {names: [Northwind Paper, Bluefin, Orbit Legal, Kestrel], also: [organisation, firm]}
relations:
  sender: {from: message, to: contact, also: [sent by, written by]}
  addressed to: {from: message, to: contact, most: 3, also: [recipient, sent to]}
  copied to: {from: message, to: contact, most: 2, also: [cc, carbon copy to]}
  in reply to: {from: message, to: message, optional: yes, also: [answers, responds to]}
  filed under: {from: message, to: folder, also: [stored in, in]}
  encloses: {from: message, to: attachment, most: 2, also: [has attachment, comes with]}
  works for: {from: contact, to: company, also: [employer, employed by]}
  size: {from: [message, attachment], number: [1, 9000], also: [kilobytes, size in kB]}
  number of words: {from: message, number: [3, 1500], also: [word count, length]}
  sent on: {from: message, date: [2019-01-01, 2024-12-31], also: [date, dated]}
  hour sent: {from: message, number: [0, 23], also: [sent at, time of day]}
  format: {from: attachment, text: [pdf, spreadsheet, image, zip], also: [file type, kind]}
  contact since: {from: contact, year: [2005, 2019], also: [year added, known since]}
