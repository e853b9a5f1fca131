"""Mandarin's words for numbers, units and symbols."""

from pnm_ray.lang.cjk.chinese_grammar import ChineseGrammar
from pnm_ray.text.tables import nouns, pairs


class MandarinGrammar(ChineseGrammar):
    point = dot = "点"
    minus = "负"
    root = "根号"
    couple = "两"
    hundred_million = "亿"
    hour_form = "counting"
    date_marks = "年月日"
    time_marks = "点分秒"
    operators = pairs("+=加; ×=乘; *=乘; ÷=除以; :=比; <=小于; >=大于") | {"=": "等于"}
    symbols = pairs("""&=和; +=加; ×=乘; ÷=除以; ±=正负; ≈=约等于; %=百分号; @=at; °=度; ℃=摄氏度;
 α=阿尔法; β=贝塔; γ=伽马; δ=德尔塔; λ=拉姆达; μ=缪; π=派; σ=西格玛; ω=欧米伽; vs=对; VS=对""") | {"=": "等于"}
    scales = nouns("万=万; 萬=万; 亿=亿; 億=亿; 千=千; 百=百; 多=多; 余=余")
    units = nouns(
        """%=百分之_; ‰=千分之_; °=度; °C|℃=摄氏度; °F|℉=华氏度; km|KM=公里; m=米; cm=厘米; mm=毫米; kg|KG|Kg=千克;
        g=克; t=吨; s=秒; km/h=公里每小时; m/s=米每秒; mph=英里每小时; W=瓦; V=伏; kWh=千瓦时; mAh=毫安时; hPa=百帕;
        mL=毫升; kB|KB=KB; MB=MB; GB=GB; TB=TB; dB=分贝; lb|lbs=磅; ft=英尺; ㎡=平方米; ㎞=公里; ㎏=千克"""
    )
    currencies = nouns(
        """$|US$|USD=美元; €|EUR=欧元; £|GBP=英镑; ¥|RMB|CNY=元; JPY|JP¥=日元; HK$|HKD=港元; NT$|TWD=新台币_元;
        ₩|KRW=韩元; ₽|RUB=卢布; ₹|INR=卢比; A$|AUD=澳元; C$|CAD=加元; S$|SGD=新加坡元"""
    )
