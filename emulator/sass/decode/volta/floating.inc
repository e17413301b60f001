// Floating-point arithmetic in every precision.
R"table(
names comparison  F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T
format flush  .{-,FMZ,FTZ}@76+80

# Single precision.
format fmul   flush .{1=D8,D4,D2,-,M2,M4,M8}@84:3 .rounding@78:2 .SAT@77 $1reg(16) $1a(signs)
              $1b(signs,single)
format ffma   flush .rounding@78:2 .SAT@77 $1reg(16) $1a(signs) $1bc(signs,signs,single)
format fadd   .FTZ@80 .rounding@78:2 .SAT@77 $1reg(16) $1a(signs)
format fpair  $1a(signs) $1b(signs,single) $1in(87,90)
format fmnmx  .FTZ@80 ( sm>=80 .NAN@81 | ) ( sm>=86 .XORSIGN@82 | ) $1reg(16) fpair($1)
format ftest  .comparison@76:4 .FTZ@80 .combine@74:2
FADD     op=0x021  fadd(v) vbAsC(signs,single)
FMUL     op=0x020  fmul(v)
FFMA     op=0x023  ffma(v)
FSEL     op=0x008  .FTZ@80 rd fpair(v)
FMNMX    op=0x009  fmnmx(v)
FMNMX3   sm>=100 sm<120 op=0x076  .FTZ@80 .NAN@81 rd va(signs) vb(signs,single) vc(signs) vin(87,90)
FSET     op=0x00a  .BF ftest rd fpair(v)
FSETP    op=0x00b  ftest vpred(81) vpred(84) fpair(v)
FCHK     op=0x102  vpred(81) ra signs(72,73) vonly(signs,single)
# FSWZADD's last operand is one word, in which each lane of a quad has two letters for its signs.
format quadLane   $2:2=0 $3($1PP) | $2:2=1 $3($1PN) | $2:2=2 $3($1NP) | $2:2=3 $3($1ZP)
format quadSecond quadLane($1,36,quadThird)
format quadThird  quadLane($1,34,quadLast)
format quadLast   name:{$1PP,$1PN,$1NP,$1ZP}@32:2
FSWZADD  opcode=0x822  .FTZ@80 .rounding@78:2 .NDV@77 rd va(plain) vc(plain)
         quadLane(,38,quadSecond)
UFADD    sm>=120 op=0x054  uop fadd(u) ( form=1 uc(signs) | form=2 single )
UFMUL    sm>=120 op=0x056  uop fmul(u)
UFFMA    sm>=120 op=0x055  uop ffma(u)
UFSEL    sm>=120 op=0x051  uop .FTZ@80 ureg(16) fpair(u)
UFMNMX   sm>=120 op=0x050  uop fmnmx(u)
UFSET    sm>=120 op=0x052  uop .BF ftest ureg(16) fpair(u)
UFSETP   sm>=120 op=0x053  uop ftest upred(81) upred(84) fpair(u)

# A sum or a product of halves that is added to a single.
format upperA  signs($1,$2) suffix:H1@83
format upperM  signs($1,$2) suffix:H1@84
FHADD    sm>=100 opcode=0x221  81=1 .BF16@82 .rounding@78:2 .SAT@77 rd va(upperA)
         vbAsC(signs,single)
FHFMA    sm>=100 opcode=0x223  81=1 .BF16@82 .rounding@78:2 .SAT@77 rd va(upperA) vb(upperM,single)
         vc(signs)

# Pairs of singles.
names singles  F32x2.HI_LO F32x2.LO_HI F32
format pairA  signs($1,$2) suffix:singles@81:2 suffix:NP@83
format pairB  signs($1,$2) suffix:singles@87:2 ( form=6 enclosed | )
format pairC  signs($1,$2) suffix:singles@84:2 suffix:NP@86 ( form=7 enclosed | )
format bothB  single ignore@87:2
format bothC  single ignore@84:2 suffix:NP@86
FADD2    sm>=100 sm<120 op=0x04b  .FTZ@80 .rounding@78:2 rd va(pairA) vbAsC(pairC,bothC)
FMUL2    sm>=100 sm<120 op=0x04a  flush .rounding@78:2 rd va(pairA) vb(pairB,bothB)
FFMA2    sm>=100 sm<120 op=0x049  flush .rounding@78:2 rd va(pairA) vbc(pairB,pairC,( form=4 bothB | form=2 bothC ))

names function  COS SIN EX2 LG2 RCP RSQ 8=SQRT
format function  .function@74:4 | sm>=75 74:4=9 .TANH
format halfSigns  signs($1,$2) suffix:H1@60 spaced enclosed
MUFU     op=0x108  function rd vonly(signs,single)
MUFU     op=0x108  .{6=RCP64H,RSQ64H}@74:4 rd vonly(signs,double)
MUFU     sm>=75 sm<90 op=0x108  73=1 function .F16 rd vonly(halfSigns,f16@32:16)
MUFU     sm>=90 op=0x108  72=1 function .F16 rd vonly(halfSigns,f16@32:16)
MUFU     sm>=90 op=0x108  73=1 function .BF16 rd vonly(halfSigns,bf16@32:16)

# Double precision. On sm_120 it bypasses the operand cache.
format wideSigns  signs($1,$2) ( sm>=120 reuse@#0 | )
DADD     op=0x029  .rounding@78:2 rd va(wideSigns) ( form=1 vc(wideSigns)
         | vwideC(wideSigns,double) )
DMUL     op=0x028  .rounding@78:2 rd va(wideSigns) vb(wideSigns,double)
DFMA     op=0x02b  .rounding@78:2 rd va(wideSigns) vbc(wideSigns,wideSigns,double)
DSETP    op=0x02a  .{MIN,LT,EQ,LE,GT,NE,GE,NUM,NAN,LTU,EQU,LEU,GTU,NEU,GEU,MAX}@76:4 .combine@74:2
         vpred(81) vpred(84) va(wideSigns) vbAsC(wideSigns,double) vin(87,90)

# Pairs of halves. Each source chooses its halves, and one bit makes them all bfloat16.
names halves  - F32 H0_H0 H1_H1 H0_NH1
format halves  ( suffix:{-,2=H0_H0,H1_H1}@$1:2 | sm<80 suffix:halves@$1:2 ) spaced
format halfA   signs($1,$2) halves(74)
format halfB   signs($1,$2) halves(60) ( form=1 | enclosed )
format halfC   signs(84,83) halves(81)
format fmaB32  signs($1,$2) ( sm<86 halves(60) | sm>=86 suffix:halves@60:2+86 spaced ) ( form=1
               | enclosed )
format fmaB64  signs(84,83) ( sm<86 halves(81) | sm>=86 suffix:halves@81:2+86 )
format mmaC    signs(84,83)
format pair    sm>=80 $1!=0 bf16@48:16 bf16@32:16 | f16@48:16 f16@32:16
format brain   sm>=$2 .BF16_V2@$1 |
format relu    sm>=80 79=1 .RELU $1 vin? | .SAT@77 $1
format hfma2   va(halfA) ( vb(fmaB32,pair(85)) vc(halfC)
               | rc fmaB64 hint(123) vwideC(halfB,pair(85)) )
format hmma2   va(signs) ( vb(signs,pair(85)) vc(mmaC) | rc mmaC hint(123) vwideC(signs,pair(85)) )
format hpair   va(halfA) vbAsC(halfB,pair(65)) vin(87,90)
HADD2    op=0x030  ( sm<80 .F32@78 | brain(85,90) ) .FTZ@80 .SAT@77 rd va(halfA)
         vbAsC(halfB,pair(85))
HADD2    sm>=80 op=0x030  78=1 .F32 .FTZ@80 .SAT@77 rd va(negated) halves(74)
         vbAsC(halfB,( sm<86 pair(85) | sm>=86 f16@32:16 ))
HMUL2    op=0x032  ( sm<80 .F32@78 | brain(85,90) ) flush .SAT@77 rd va(halfA) vb(halfB,pair(85))
HFMA2    op=0x031  ( 78=1 .F32 | brain(85,80) ) ( flush | sm>=90 76+80=3 .OOB ) relu(rd hfma2)
HFMA2    sm>=80 sm<100 op=0x035  .MMA brain(85,90) flush relu(rd hmma2)
HSET2    op=0x033  brain(65,90) .BF@71 .comparison@76:4 .FTZ@80 .combine@69:2 rd hpair
HSETP2   op=0x034  brain(65,90) .comparison@76:4 .H_AND@71 .FTZ@80 .combine@69:2 vpred(81) vpred(84)
         hpair
format hmnmx  brain(85,80) .FTZ@80 .NAN@81 ( sm>=86 .XORSIGN@82 | ) rd va(halfA) vb(halfB,pair(85))
format halfThird  signs(84,83) halves(76)
HMNMX2   sm>=80 op=0x040  hmnmx vin(87,90)
VHMNMX   sm>=90 sm<120 op=0x047  hmnmx vc(halfThird) vin(87,90)
)table"
