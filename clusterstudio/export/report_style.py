"""How the report looks, on a screen and on paper."""

STYLE = """
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 0; background: #f3f5f8; color: #1f2733; overflow-wrap: anywhere;
  font: 15px/1.55 system-ui, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif }
main { max-width: 1000px; margin: 32px auto; padding: 52px 60px 36px; background: #fff;
  border-radius: 12px; box-shadow: 0 1px 3px #1f273318 }
p, figure { margin: 0 }
h1 { margin: 6px 0 4px; font-size: 32px; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 44px 0 14px; font-size: 20px; letter-spacing: -.01em; break-after: avoid }
h3 { margin: 0; font-size: 16px }
ul { margin: 0; padding-left: 20px }
li + li { margin-top: 6px }
i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50% }
svg { display: block; width: 100%; height: auto }
figure, article, tr, .tiles { break-inside: avoid }
footer { margin-top: 44px; padding-top: 14px; border-top: 1px solid #e2e6ec }
footer, small, .faint, .caption { color: #667085; font-size: 13px }
header .faint { font-size: 15px }
.eyebrow { color: #2b63bd; font-size: 12px; font-weight: 600; letter-spacing: .08em;
  text-transform: uppercase }
.verdict { margin: 26px 0 16px; padding: 16px 20px; background: #eef4fd; border-radius: 8px;
  font-size: 16px }
.caution { background: #fdf5e6 }
.tiles { display: flex; flex-wrap: wrap; gap: 12px }
.tiles div { flex: 1 1 130px; padding: 12px 16px; border: 1px solid #e2e6ec; border-radius: 8px;
  color: #667085; font-size: 13px; line-height: 1.3 }
.tiles b { display: block; margin-bottom: 2px; color: #1f2733; font-size: 24px }
.bar { display: flex; gap: 2px; height: 12px; margin-bottom: 16px; border-radius: 6px;
  overflow: hidden; break-after: avoid }
.cards { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 12px }
.by2 { grid-template-columns: repeat(2, minmax(0, 1fr)) }
article { display: flex; flex-direction: column; gap: 5px; padding: 14px 16px; font-size: 14px;
  border: 1px solid #e2e6ec; border-top-width: 4px; border-radius: 8px }
.tags { margin-top: auto; padding-top: 4px }
.tags span { display: inline-block; margin-right: 6px; padding: 1px 9px; background: #f0f2f6;
  border-radius: 10px; font-size: 12px }
.tags .stable { background: #e1f4ee; color: #0b6b57 }
.tags .doubtful { background: #fdf0d6; color: #7d5200 }
.tags .unstable { background: #fbe5e1; color: #a02f1e }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: break-word;
  font-variant-numeric: tabular-nums }
th, td { padding: 7px 12px; border-bottom: 1px solid #e9ecf1; text-align: right }
th { font-weight: 500 }
th:first-child { padding-left: 0; text-align: left }
tr:first-child th { border-bottom-color: #aab2c0; font-weight: 600; vertical-align: bottom }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 2px 18px; margin-top: 8px;
  font-size: 13px }
.caption { margin-top: 10px }
.methods { font-family: Charter, Georgia, serif; font-size: 16px }
@media (max-width: 720px) {
  main { margin: 0; padding: 24px 18px; border-radius: 0 }
}
@media screen and (max-width: 560px) { .cards { grid-template-columns: minmax(0, 1fr) } }
@media print {
  body { background: none }
  main { margin: 0; padding: 0; box-shadow: none }
  @page { margin: 16mm }
}
"""
